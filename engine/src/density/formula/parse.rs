//! Reads a formula straight into a graph. A shape is read again wherever it is called.

use std::collections::BTreeMap;

use super::Source;
use super::functions::{self, Function};
use super::graph::{Graph, LIMIT, Term};
use super::tokens::{FormulaError, Kind, Token, Tokens};
use crate::schema::suggestion;

/// The most operations in one formula, with the shapes that it calls.
const MAX_STEPS: usize = 8192;
/// The most text in one formula, with a shape's counted at each call.
const MAX_BYTES: usize = 256 << 10;
/// The most brackets, signs and calls inside one another.
const MAX_DEPTH: usize = 64;
/// What each point of a tunnel counts as, in bytes of text.
const POINT_BYTES: usize = 16;

type Parsed = Result<Term, FormulaError>;

pub(super) struct Parser<'a> {
    shapes: &'a BTreeMap<&'a str, Source<'a>>,
    pub graph: Graph,
    /// The text read so far.
    pub bytes: usize,
    /// The shapes that are being read, the outermost first.
    calls: Vec<String>,
    depth: usize,
}

/// One text that is being read, and the names that it has so far.
struct Scope<'t> {
    tokens: Tokens<'t>,
    names: BTreeMap<&'t str, Term>,
}

impl<'a> Parser<'a> {
    pub fn new(shapes: &'a BTreeMap<&'a str, Source<'a>>, graph: Graph) -> Self {
        Self { shapes, graph, bytes: 0, calls: Vec::new(), depth: 0 }
    }

    /// Lines of `name = expression`, and then one expression.
    pub fn formula(&mut self, text: &str, [x, y, z]: [Term; 3]) -> Parsed {
        let pi = Term::constant(std::f64::consts::PI);
        let names = BTreeMap::from([("x", x), ("y", y), ("z", z), ("pi", pi)]);
        let mut scope = Scope { tokens: Tokens::new(text), names };
        self.bytes += text.len();
        self.check_size(scope.tokens.peek())?;
        loop {
            scope.tokens.skip_lines();
            let mut ahead = scope.tokens;
            let first = ahead.next();
            if first.kind == Kind::End {
                return first.error("has no result; end it with a line that is one expression");
            }
            let is_definition = first.kind == Kind::Name && ahead.take(&["="]).is_some();
            if is_definition {
                scope.tokens = ahead;
            }
            let value = self.sum(&mut scope)?;
            let end = scope.tokens.next();
            if !matches!(end.kind, Kind::LineEnd | Kind::End) {
                return unexpected(end, "an operator or the end of the line");
            }
            if is_definition {
                scope.names.insert(first.text, value);
                continue;
            }
            scope.tokens.skip_lines();
            return match scope.tokens.peek() {
                Token { kind: Kind::End, .. } => Ok(value),
                more => more.error(
                    "goes on after its result; begin each earlier line with `name =`, or end it \
                     with an operator to continue it",
                ),
            };
        }
    }

    /// The value of one of the world's shapes at a point.
    pub fn shape(&mut self, name: &str, at: [Term; 3]) -> Parsed {
        self.calls.push(name.to_owned());
        let shapes = self.shapes;
        let value = match &shapes[name] {
            Source::Formula(text) => self.formula(text, at)?,
            Source::Tunnel(points, radius) => {
                self.bytes += POINT_BYTES * points.len();
                functions::tunnel(&mut self.graph, at, points, *radius)
            }
            Source::Mesh(grid) => self.graph.grid(grid, at),
        };
        self.calls.pop();
        Ok(value)
    }

    fn sum(&mut self, scope: &mut Scope<'_>) -> Parsed {
        let mut value = self.product(scope)?;
        while let Some(operator) = scope.tokens.take(&["+", "-"]) {
            let other = self.product(scope)?;
            value = match operator.text {
                "+" => self.graph.add(value, other),
                _ => self.graph.sub(value, other),
            };
            self.check_size(operator)?;
        }
        Ok(value)
    }

    fn product(&mut self, scope: &mut Scope<'_>) -> Parsed {
        let mut value = self.factor(scope)?;
        while let Some(operator) = scope.tokens.take(&["*", "/"]) {
            let other = self.factor(scope)?;
            value = match operator.text {
                "*" => self.graph.mul(value, other),
                _ => self.graph.div(value, other),
            };
            self.check_size(operator)?;
        }
        Ok(value)
    }

    fn factor(&mut self, scope: &mut Scope<'_>) -> Parsed {
        scope.tokens.skip_lines();
        let token = scope.tokens.next();
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return token.error(format!(
                "nests more than {MAX_DEPTH} deep; name its inner parts on lines of their own"
            ));
        }
        let value = match (token.kind, token.text) {
            (Kind::Number, text) => match text.parse::<f64>() {
                Ok(number) => Term::constant(number.min(LIMIT)),
                Err(_) => {
                    return token.error(format!("has {}, which is no number", token.describe()));
                }
            },
            (Kind::Name, _) if scope.tokens.peek().text == "(" => self.call(scope, token)?,
            (Kind::Name, _) => self.variable(scope, token)?,
            (Kind::Symbol, "+") => self.factor(scope)?,
            (Kind::Symbol, "-") => {
                let value = self.factor(scope)?;
                self.graph.scale(value, -1.0)
            }
            (Kind::Symbol, "(") => {
                scope.tokens.brackets += 1;
                let value = self.sum(scope)?;
                close(scope, token, "an operator or `)`")?;
                value
            }
            _ => return unexpected(token, "a number, a name or `(`"),
        };
        self.depth -= 1;
        self.check_size(token)?;
        Ok(value)
    }

    fn variable(&self, scope: &Scope<'_>, name: Token<'_>) -> Parsed {
        if let Some(&value) = scope.names.get(name.text) {
            return Ok(value);
        }
        let hint = match Function::named(name.text) {
            Some(function) => format!("; it is a function, as in `{}`", function.usage),
            None if self.shapes.contains_key(name.text) => {
                format!("; it is a shape, as in `{}(x, y, z)`", name.text)
            }
            None => suggestion(name.text, scope.names.keys().copied()),
        };
        name.error(format!("has the unknown name {}{hint}", name.describe()))
    }

    fn call(&mut self, scope: &mut Scope<'_>, name: Token<'_>) -> Parsed {
        let function = Function::named(name.text);
        if function.is_none() && !self.shapes.contains_key(name.text) {
            let known = Function::names().chain(self.shapes.keys().copied());
            let hint = if scope.names.contains_key(name.text) {
                "; to multiply by it, write `*`".to_owned()
            } else {
                suggestion(name.text, known)
            };
            return name.error(format!("calls the unknown function {}{hint}", name.describe()));
        }
        let arguments = self.arguments(scope)?;
        if let Some(function) = function {
            return function.apply(&mut self.graph, &arguments).or_else(|why| name.error(why));
        }
        let Ok(at) = arguments[..].try_into() else {
            return name
                .error(functions::miscounted(&format!("{}(x, y, z)", name.text), &arguments));
        };
        if let Some(first) = self.calls.iter().position(|caller| caller == name.text) {
            let circle = self.calls[first..].join("` calls `");
            return name
                .error(format!("has a shape that calls itself: `{circle}` calls `{}`", name.text));
        }
        // The fault is in another text, so the call stands for its place.
        self.shape(name.text, at).or_else(|error| name.error(error.problem))
    }

    fn arguments(&mut self, scope: &mut Scope<'_>) -> Result<Vec<Term>, FormulaError> {
        let (open, mut arguments) = (scope.tokens.next(), Vec::new());
        scope.tokens.brackets += 1;
        while scope.tokens.peek().text != ")" {
            arguments.push(self.sum(scope)?);
            if scope.tokens.take(&[","]).is_none() {
                break;
            }
        }
        close(scope, open, "an operator, `,` or `)`")?;
        Ok(arguments)
    }

    fn check_size(&self, token: Token<'_>) -> Result<(), FormulaError> {
        if self.graph.len() <= MAX_STEPS && self.bytes <= MAX_BYTES {
            return Ok(());
        }
        token.error(format!(
            "passes the limit of {MAX_STEPS} operations or {} KiB of text, with each shape counted \
             wherever it is called; use `repeat`, or features, for many copies",
            MAX_BYTES >> 10
        ))
    }
}

fn close(scope: &mut Scope<'_>, open: Token<'_>, wanted: &str) -> Result<(), FormulaError> {
    let token = scope.tokens.next();
    scope.tokens.brackets -= 1;
    let starts_a_line = token.kind == Kind::Name && { scope.tokens }.peek().text == "=";
    match token.text {
        ")" => Ok(()),
        _ if token.kind == Kind::End || starts_a_line => {
            open.error("has a `(` that is never closed; add a `)`")
        }
        _ => unexpected(token, wanted),
    }
}

fn unexpected<T>(token: Token<'_>, wanted: &str) -> Result<T, FormulaError> {
    let hint = match token.text {
        "^" | "*" => "; there are no powers, so write `a * a`",
        "%" => "; use `repeat(v, period)`",
        "<" | ">" => "; a formula is negative inside its shape, so write `a - b` for `a < b`",
        "&" | "|" => "; use `max` for what is in both shapes, and `min` for what is in either",
        ";" => "; begin a new line instead",
        "/" => "; a comment begins with `#`",
        "," => "; for a fraction, use a point",
        "(" if wanted.starts_with("an operator") => "; to multiply, write `*`",
        _ if matches!(token.kind, Kind::Name | Kind::Number) => "; to multiply, write `*`",
        _ => "",
    };
    token.error(format!("has {} where it needs {wanted}{hint}", token.describe()))
}
