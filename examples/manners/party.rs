//! The guest list: reading one, making one up, and checking a seating against it.

use std::collections::HashMap;

use crate::table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sex {
    Female,
    Male,
}

pub struct Person {
    pub name: String,
    pub sex: Sex,
    pub hobbies: Vec<u32>,
}

pub struct Party {
    pub people: Vec<Person>,
}

impl Party {
    /// Reads CSV with the columns `name,sex,hobby` and a row for each hobby of each guest.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut people = Vec::new();
        let mut places = HashMap::new();
        let mut hobbies = HashMap::new();
        for row in table::parse(text, ["name", "sex", "hobby"])? {
            let [name, sex, hobby] = &row.cells;
            let sex = match sex.to_lowercase().as_str() {
                "f" | "female" => Sex::Female,
                "m" | "male" => Sex::Male,
                _ => return Err(row.error(format!("`sex` must be f or m, not {sex:?}"))),
            };
            let (place, first_line) = *places.entry(name.clone()).or_insert_with(|| {
                let (name, hobbies) = (name.clone(), Vec::new());
                people.push(Person { name, sex, hobbies });
                (people.len() - 1, row.line)
            });
            let person = &mut people[place];
            if person.sex != sex {
                return Err(row.error(format!("{name:?} has another sex on line {first_line}")));
            }
            let unused = hobbies.len() as u32;
            let hobby = *hobbies.entry(hobby.to_lowercase()).or_insert(unused);
            if !person.hobbies.contains(&hobby) {
                person.hobbies.push(hobby);
            }
        }

        if people.len() < 2 {
            return Err("a party needs at least two guests".into());
        }
        let women = people.iter().filter(|p| p.sex == Sex::Female).count();
        let men = people.len() - women;
        if women.abs_diff(men) > 1 {
            return Err(format!("{women} women and {men} men cannot sit alternately"));
        }
        // The row begins with the last guest, so the larger group goes last.
        if women != men {
            people.sort_by_key(|person| (person.sex == Sex::Female) == (women > men));
        }
        Ok(Self { people })
    }

    /// Makes up a party that is half of each sex. Everyone has two or three of three hobbies.
    pub fn generate(guests: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut people: Vec<_> = (1..=guests)
            .map(|number| {
                let mut hobbies = vec![0, 1, 2];
                random.shuffle(&mut hobbies);
                hobbies.truncate(random.u8(2..=3).into());
                Person { name: format!("guest {number}"), sex: [Sex::Female, Sex::Male][number % 2], hobbies }
            })
            .collect();
        // The last guest stays last, being of the larger group if there is one.
        random.shuffle(&mut people[..guests.saturating_sub(1)]);
        Self { people }
    }

    /// Checks that everyone has one seat, and that neighbours differ in sex and share a hobby.
    pub fn check(&self, seating: &[usize]) -> Result<(), String> {
        let mut seated = seating.to_vec();
        seated.sort_unstable();
        if !seated.into_iter().eq(0..self.people.len()) {
            return Err("not every guest has one seat".into());
        }
        for pair in seating.windows(2) {
            let (a, b) = (&self.people[pair[0]], &self.people[pair[1]]);
            if a.sex == b.sex || !a.hobbies.iter().any(|hobby| b.hobbies.contains(hobby)) {
                return Err(format!("{:?} cannot sit next to {:?}", a.name, b.name));
            }
        }
        Ok(())
    }
}
