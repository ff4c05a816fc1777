//! One definition in two versions, declared as the engine declares its own.

use serde_json::{Value, json};
use speleo_engine::schema::reflect::{Node, table};
use speleo_engine::schema::{Length, NoiseDef, stored};

use super::outline::Outline;
use crate::world_file::{json_of, read_json};

mod first {
    use super::*;

    table! {
        /// A world.
        pub struct World {
            /// Its seed.
            seed: u64 = 0;
            /// Its layers.
            layers: Vec<Layer> = Vec::new();
        }
    }

    table! {
        /// A layer.
        pub struct Layer {
            /// Its name.
            name: String = String::new();
            /// Its height.
            height: Length = Length::from_metres(64.0), in 4..=128;
        }
    }
}

mod second {
    use super::*;

    table! {
        /// A world.
        pub struct World {
            /// A new table, before the old keys.
            wind: NoiseDef = NoiseDef::default(), in 0..=8, since 2;
            /// Its seed.
            seed: u64 = 0;
            /// Its layers.
            layers: Vec<Layer> = Vec::new();
        }
    }

    table! {
        /// A layer.
        pub struct Layer {
            /// Its name.
            name: String = String::new();
            /// A new number, between the old keys.
            tilt: f64 = 0.5, in 0..=1, since 2;
            /// An old key, with new values.
            height: Length = Length::from_metres(64.0), in 4..=4096;
            /// A new list.
            notes: Vec<String> = Vec::new(), since 3;
        }
    }
}

/// The hash, the size and the stored keys of what a file gives.
fn stored_as<T: Node + Default>(file: &Value) -> (u64, stored::Size, String) {
    let mut world = T::default();
    assert_eq!(read_json(file, &mut world), []);
    (stored::hash(&mut world), stored::size(&mut world), json_of(&mut world).to_string())
}

#[test]
fn later_keys_at_their_defaults_change_no_hash_size_or_stored_text() {
    let file = json!({"seed": 7, "layers": [{"name": "a"}, {"name": "b", "height": 12}]});
    let old = stored_as::<first::World>(&file);
    assert_eq!(old.2, r#"{"seed":7,"layers":[{"name":"a","height":64},{"name":"b","height":12}]}"#);
    assert_eq!(stored_as::<second::World>(&file), old);

    let mut spelt_out = file;
    spelt_out["wind"] = json!({"amplitude": 0, "wavelength": 8});
    spelt_out["layers"][0] = json!({"name": "a", "tilt": 0.5, "notes": []});
    assert_eq!(stored_as::<second::World>(&spelt_out), old);
}

#[test]
fn a_later_key_that_is_set_is_hashed_counted_and_stored() {
    let (hash, size, _) = stored_as::<second::World>(&json!({"layers": [{}]}));
    for (file, more_values, text) in [
        (json!({"layers": [{"tilt": 0}]}), 1, r#""tilt":0,"#),
        (json!({"layers": [{"notes": ["x"]}]}), 2, r#""notes":["x"]"#),
        (json!({"layers": [{"height": 4096}]}), 0, r#""height":4096"#),
        (json!({"layers": [{}], "wind": {"amplitude": 1}}), 3, r#"{"amplitude":1,"wavelength":8}"#),
    ] {
        let new = stored_as::<second::World>(&file);
        assert_ne!(new.0, hash, "{file}");
        assert_eq!(new.1.values, size.values + more_values, "{file}");
        assert!(new.2.contains(text), "{}", new.2);
        assert_eq!(stored_as::<second::World>(&serde_json::from_str(&new.2).unwrap()), new);
    }
}

#[test]
fn the_reference_lists_a_later_key_with_its_version() {
    let outline = Outline::of(&mut second::Layer::default(), None);
    let docs: Vec<_> = outline.fields.iter().map(|field| field.doc.as_str()).collect();
    assert_eq!([docs[0], docs[3]], ["Its name.", "A new list. New in version 3."]);
}

#[test]
#[should_panic(expected = "the later key `tilt` has two defaults")]
fn a_later_key_cannot_have_another_default_in_one_place() {
    Outline::of(&mut second::Layer { tilt: 1.0, ..Default::default() }, None);
}
