//! Cuts a formula's text into numbers, names and symbols.

/// What is wrong with a formula.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FormulaError {
    /// In bytes from the start of its text.
    pub offset: usize,
    /// Worded to follow the formula's key.
    pub problem: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Number,
    Name,
    Symbol,
    LineEnd,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// In bytes from the start of the formula.
    pub offset: usize,
}

impl Token<'_> {
    pub fn error<T>(self, problem: impl Into<String>) -> Result<T, FormulaError> {
        Err(FormulaError { offset: self.offset, problem: problem.into() })
    }

    /// How an error names it.
    pub fn describe(self) -> String {
        match self.kind {
            Kind::LineEnd => "the end of a line".to_owned(),
            Kind::End => "its end".to_owned(),
            _ => format!("`{}`", self.text.chars().take(64).collect::<String>().escape_debug()),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    offset: usize,
    /// The brackets that are open. A line goes on while there is one.
    pub brackets: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, brackets: 0 }
    }

    pub fn peek(&mut self) -> Token<'a> {
        self.skip_blanks(self.brackets > 0);
        let rest = &self.text[self.offset..];
        let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
        let (kind, length) = match rest.chars().next() {
            None => (Kind::End, 0),
            Some('\n') => (Kind::LineEnd, 1),
            Some('0'..='9' | '.') => (Kind::Number, number_length(rest.as_bytes())),
            Some(first) if is_in_name(first) => {
                (Kind::Name, rest.find(|letter| !is_in_name(letter)).unwrap_or(rest.len()))
            }
            Some(symbol) => (Kind::Symbol, symbol.len_utf8()),
        };
        Token { kind, text: &rest[..length], offset: self.offset }
    }

    pub fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.offset += token.text.len();
        token
    }

    /// Takes the next token if it is one of `symbols`.
    pub fn take(&mut self, symbols: &[&str]) -> Option<Token<'a>> {
        symbols.contains(&self.peek().text).then(|| self.next())
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks(true);
    }

    fn skip_blanks(&mut self, and_line_ends: bool) {
        let is_blank = |letter: char| letter.is_whitespace() && (and_line_ends || letter != '\n');
        let mut rest = self.text[self.offset..].trim_start_matches(is_blank);
        while rest.starts_with('#') {
            rest = rest[rest.find('\n').unwrap_or(rest.len())..].trim_start_matches(is_blank);
        }
        self.offset = self.text.len() - rest.len();
    }
}

/// Digits and points, and then an exponent if there is one.
fn number_length(text: &[u8]) -> usize {
    let digits = |from: usize| {
        from + text[from..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count()
    };
    let end = digits(0);
    match text[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
        _ => end,
    }
}
