//! Means and ends: each rule meets the innermost goal, or sets one that it needs first.

use rete_runtime::rules;

use super::facts::Verb::{Deliver, Drop, Hold, Open, Recharge, Shift, Unlock, Walk};
use super::facts::{Door, Goal, Locker, NONE, Order, Robot, Thing};

rules! {
    #[strategy(depth, recency)]
    pub struct Planner { pub checksum: u64 }

    rule take_order {
        order @ Order { rank, what, place },
        not Order { rank: < rank },
        not Goal { .. },
        => {
            retract!(order);
            insert!(Goal { level: 1, parent: 0, to: Deliver, what, place });
        }
    }

    rule delivered {
        goal @ Goal { level, to: Deliver, what, place },
        not Goal { parent: level },
        Thing { name: what, at: place },
        => {
            retract!(goal);
            self.note(1, what, place);
        }
    }

    rule fetch_to_deliver {
        Goal { level, to: Deliver, what, place },
        not Goal { parent: level },
        Thing { name: what, at: != place },
        Robot { holding: != what },
        => insert!(Goal { level: level + 1, parent: level, to: Hold, what, place: NONE })
    }

    rule walk_to_deliver {
        Goal { level, to: Deliver, what, place },
        not Goal { parent: level },
        Robot { holding: what, at: != place },
        => insert!(Goal { level: level + 1, parent: level, to: Walk, what: NONE, place })
    }

    rule drop_to_deliver {
        Goal { level, to: Deliver, what, place },
        not Goal { parent: level },
        Robot { holding: what, at: place },
        => insert!(Goal { level: level + 1, parent: level, to: Drop, what: NONE, place: NONE })
    }

    rule held {
        goal @ Goal { level, to: Hold, what },
        not Goal { parent: level },
        Robot { holding: what },
        => retract!(goal)
    }

    rule unlock_to_hold {
        Goal { level, to: Hold, what },
        not Goal { parent: level },
        Locker { holds: what },
        => insert!(Goal { level: level + 1, parent: level, to: Unlock, what, place: NONE })
    }

    rule clear_to_hold {
        Goal { level, to: Hold, what },
        not Goal { parent: level },
        Thing { name: top, on: what },
        => insert!(Goal { level: level + 1, parent: level, to: Shift, what: top, place: NONE })
    }

    rule walk_to_hold {
        Goal { level, to: Hold, what },
        not Goal { parent: level },
        Thing { name: what, at, at: != NONE },
        not Thing { on: what },
        Robot { at: != at },
        => insert!(Goal { level: level + 1, parent: level, to: Walk, what: NONE, place: at })
    }

    rule drop_to_hold {
        Goal { level, to: Hold, what },
        not Goal { parent: level },
        Thing { name: what, at },
        not Thing { on: what },
        Robot { at, holding: != NONE },
        => insert!(Goal { level: level + 1, parent: level, to: Drop, what: NONE, place: NONE })
    }

    rule grab {
        Goal { level, to: Hold, what },
        not Goal { parent: level },
        thing @ Thing { name: what, at },
        not Thing { on: what },
        robot @ Robot { at, holding: NONE },
        => {
            modify!(thing { at: NONE, on: NONE });
            modify!(robot { holding: what });
            self.note(2, what, at);
        }
    }

    rule shifted {
        goal @ Goal { level, to: Shift, what },
        not Goal { parent: level },
        Thing { name: what, on: NONE, at: != NONE },
        => retract!(goal)
    }

    rule hold_to_shift {
        Goal { level, to: Shift, what },
        not Goal { parent: level },
        Thing { name: what, on: != NONE },
        => insert!(Goal { level: level + 1, parent: level, to: Hold, what, place: NONE })
    }

    rule drop_to_shift {
        Goal { level, to: Shift, what },
        not Goal { parent: level },
        Robot { holding: what },
        => insert!(Goal { level: level + 1, parent: level, to: Drop, what: NONE, place: NONE })
    }

    rule fetch_key {
        Goal { level, to: Unlock, what },
        not Goal { parent: level },
        Locker { holds: what, key },
        Robot { holding: != key },
        => insert!(Goal { level: level + 1, parent: level, to: Hold, what: key, place: NONE })
    }

    rule walk_to_unlock {
        Goal { level, to: Unlock, what },
        not Goal { parent: level },
        Locker { holds: what, key, at },
        Robot { holding: key, at: != at },
        => insert!(Goal { level: level + 1, parent: level, to: Walk, what: NONE, place: at })
    }

    rule unlock {
        goal @ Goal { level, to: Unlock, what },
        not Goal { parent: level },
        locker @ Locker { holds: what, key, at },
        Robot { holding: key, at },
        thing @ Thing { name: what },
        => {
            retract!(goal);
            retract!(locker);
            modify!(thing { at });
            self.note(3, what, key);
        }
    }

    rule open_to_walk {
        Goal { level, to: Walk, place },
        not Goal { parent: level },
        Door { room: place, open: false },
        => insert!(Goal { level: level + 1, parent: level, to: Open, what: NONE, place })
    }

    rule recharge_to_walk {
        Goal { level, to: Walk, place },
        not Goal { parent: level },
        not Door { room: place, open: false },
        Robot { charge: < 10 },
        => insert!(Goal { level: level + 1, parent: level, to: Recharge, what: NONE, place: NONE })
    }

    rule walk {
        goal @ Goal { level, to: Walk, place },
        not Goal { parent: level },
        not Door { room: place, open: false },
        robot @ Robot { at, charge, charge: >= 10 },
        => {
            retract!(goal);
            modify!(robot { at: place, charge: charge - 10 });
            self.note(4, at, place);
        }
    }

    rule walk_to_switch {
        Goal { level, to: Open, place },
        not Goal { parent: level },
        Door { room: place, switch },
        Robot { at: != switch },
        => insert!(Goal { level: level + 1, parent: level, to: Walk, what: NONE, place: switch })
    }

    rule open {
        goal @ Goal { level, to: Open, place },
        not Goal { parent: level },
        door @ Door { room: place, switch },
        Robot { at: switch },
        => {
            retract!(goal);
            modify!(door { open: true });
            self.note(5, place, switch);
        }
    }

    rule recharge {
        goal @ Goal { level, to: Recharge },
        not Goal { parent: level },
        robot @ Robot { at },
        => {
            retract!(goal);
            modify!(robot { charge: 60 });
            self.note(6, at, level);
        }
    }

    rule put_down {
        goal @ Goal { level, to: Drop },
        not Goal { parent: level },
        robot @ Robot { at, holding },
        thing @ Thing { name: holding },
        => {
            retract!(goal);
            modify!(robot { holding: NONE });
            modify!(thing { at });
            self.note(7, holding, at);
        }
    }
}

impl Planner {
    fn note(&mut self, kind: u32, a: u32, b: u32) {
        self.checksum = (self.checksum * 31 + u64::from(kind * 400 + a * 20 + b)) % 1_000_003;
    }
}
