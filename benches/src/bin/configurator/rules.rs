//! The steps of a configuration, each a phase that ends when it has nothing left to do.

use rete_runtime::rules;

use super::facts::State::{Asked, Counted, Known, Placed, Refused};
use super::facts::Step::{Check, Complete, Mount, Place, Power, Quote, Remove, Total, Update};
use super::facts::{
    Chassis, Clash, Kind, Line, Machine, Part, Phase, Rack, Replaced, Requires, Standard, Supply, Then,
};

rules! {
    #[strategy(depth, recency)]
    pub struct Configurator { pub checksum: u64 }

    #[salience(-10)]
    rule next_phase {
        phase @ Phase { is: done },
        Then { done, next },
        => modify!(phase { is: next })
    }

    rule replace_old_part {
        Phase { is: Update },
        line @ Line { sku },
        Replaced { sku, by },
        => {
            modify!(line { sku: by });
            self.note(1, sku, by);
        }
    }

    #[salience(10)]
    rule look_part_up {
        Phase { is: Complete },
        line @ Line { sku, state: Asked },
        Part { sku, kind, slots },
        => modify!(line { state: Known, kind, slots })
    }

    #[salience(5)]
    rule add_required_part {
        Phase { is: Complete },
        Line { machine, sku, state: Known },
        Requires { sku, needs },
        not Line { machine, sku: needs },
        => {
            insert!(Line { machine, sku: needs, state: Asked, kind: Kind::Card, slots: 0 });
            self.note(2, machine, needs);
        }
    }

    rule add_standard_part {
        Phase { is: Complete },
        Machine { id: machine },
        Standard { kind, sku },
        not Line { machine, kind },
        => {
            insert!(Line { machine, sku, state: Asked, kind: Kind::Card, slots: 0 });
            self.note(3, machine, sku);
        }
    }

    rule refuse_clash {
        Phase { is: Check },
        Line { machine, sku: keep },
        Clash { keep, drop },
        line @ Line { machine, sku: drop, state: Known },
        => modify!(line { state: Refused })
    }

    rule refuse_third_processor {
        Phase { is: Check },
        Line { machine, kind: Kind::Processor, sku: first },
        Line { machine, kind: Kind::Processor, sku: second, sku: > first },
        line @ Line { machine, kind: Kind::Processor, sku: > second, state: Known },
        => modify!(line { state: Refused })
    }

    rule remove_refused {
        Phase { is: Remove },
        line @ Line { machine, sku, state: Refused },
        => {
            retract!(line);
            self.note(4, machine, sku);
        }
    }

    rule first_chassis {
        Phase { is: Place },
        Machine { id: machine },
        not Chassis { machine },
        => insert!(Chassis { machine, number: 1, free: 8 })
    }

    rule place_largest {
        Phase { is: Place },
        line @ Line { machine, sku, state: Known, slots },
        not Line { machine, state: Known, slots: > slots },
        not Line { machine, state: Known, slots, sku: < sku },
        chassis @ Chassis { machine, number, free, free: >= slots },
        not Chassis { machine, number: < number, free: >= slots },
        => {
            modify!(line { state: Placed });
            modify!(chassis { free: free - slots });
            self.note(5, sku, number);
        }
    }

    rule another_chassis {
        Phase { is: Place },
        Line { machine, sku, state: Known, slots },
        not Line { machine, state: Known, slots: > slots },
        not Line { machine, state: Known, slots, sku: < sku },
        not Chassis { machine, free: >= slots },
        Chassis { machine, number },
        not Chassis { machine, number: > number },
        => insert!(Chassis { machine, number: number + 1, free: 8 })
    }

    rule count_line {
        Phase { is: Total },
        line @ Line { machine, sku, state: Placed },
        Part { sku, watts: more, price: cost },
        this @ Machine { id: machine, watts, price },
        => {
            modify!(line { state: Counted });
            modify!(this { watts: watts + more, price: price + cost });
        }
    }

    rule count_chassis {
        Phase { is: Total },
        chassis @ Chassis { machine },
        this @ Machine { id: machine, watts, price },
        => {
            retract!(chassis);
            modify!(this { watts: watts + 30, price: price + 250 });
        }
    }

    #[repeat]
    rule smallest_supply {
        Phase { is: Power },
        this @ Machine { watts, price, supply: 0 },
        Supply { watts: size, watts: >= watts, price: cost },
        not Supply { watts: >= watts, watts: < size },
        => modify!(this { supply: size, price: price + cost })
    }

    rule no_supply_fits {
        Phase { is: Power },
        this @ Machine { id, watts, supply: 0 },
        not Supply { watts: >= watts },
        => {
            retract!(this);
            self.note(6, id, watts);
        }
    }

    rule first_rack {
        Phase { is: Mount },
        Machine { site },
        not Rack { site },
        => insert!(Rack { site, number: 1, spare: 5000 })
    }

    #[repeat]
    rule mount_next {
        Phase { is: Mount },
        this @ Machine { id, site, rack: 0, supply },
        not Machine { site, rack: 0, id: < id },
        rack @ Rack { site, number, spare, spare: >= supply },
        not Rack { site, number: < number, spare: >= supply },
        => {
            modify!(this { rack: number });
            modify!(rack { spare: spare - supply });
        }
    }

    rule another_rack {
        Phase { is: Mount },
        Machine { id, site, rack: 0, supply },
        not Machine { site, rack: 0, id: < id },
        not Rack { site, spare: >= supply },
        Rack { site, number },
        not Rack { site, number: > number },
        => insert!(Rack { site, number: number + 1, spare: 5000 })
    }

    rule quote_machine {
        Phase { is: Quote },
        Machine { rack, price },
        => self.note(7, rack, price)
    }

    rule discount_storage {
        Phase { is: Quote },
        Machine { id: machine, price, price: > 4000 },
        exists Line { machine, kind: Kind::Disk, slots: 4 },
        => self.note(8, machine, price / 20)
    }

    rule quote_rack {
        Phase { is: Quote },
        Rack { site, spare },
        => self.note(9, site, spare)
    }
}

impl Configurator {
    fn note(&mut self, kind: u32, a: u32, b: u32) {
        self.checksum += u64::from(kind * (a + 1) * (b + 7));
    }
}
