//! The rules of Waltz: find the junctions, label the rim, and spread labels from there.

use rete_runtime::rules;

use super::facts::Label::{Concave, Convex, Outline, Unknown};
use super::facts::{Edge, Junction, Kind, Line, Phase, Step};

rules! {
    pub struct Waltz;

    rule split_line {
        Phase { is: Step::Split },
        line @ Line { from: p, to: q },
        => {
            insert!(Edge::new(p, q));
            insert!(Edge::new(q, p));
            retract!(line);
        }
    }

    #[salience(-10)]
    rule all_split {
        phase @ Phase { is: Step::Split },
        not Line { .. },
        => modify!(phase { is: Step::Join })
    }

    #[salience(10)]
    rule join_three {
        Phase { is: Step::Join },
        x @ Edge { from: at, to: p, joined: false },
        y @ Edge { from: at, to: q, to: != p, joined: false },
        z @ Edge { from: at, to: r, to: != p, to: != q, joined: false },
        => {
            insert!(Junction::of_three(at, p, q, r));
            modify!(x { joined: true });
            modify!(y { joined: true });
            modify!(z { joined: true });
        }
    }

    rule join_two {
        Phase { is: Step::Join },
        x @ Edge { from: at, to: p, joined: false },
        y @ Edge { from: at, to: q, to: != p, joined: false },
        not Edge { from: at, to: != p, to: != q },
        => {
            insert!(Junction::of_two(at, p, q));
            modify!(x { joined: true });
            modify!(y { joined: true });
        }
    }

    #[salience(-10)]
    rule all_joined {
        phase @ Phase { is: Step::Join },
        not Edge { joined: false },
        => modify!(phase { is: Step::LastPoint })
    }

    rule last_point_corner {
        phase @ Phase { is: Step::LastPoint },
        Junction { kind: Kind::Corner, at, a, c },
        arm_a @ Edge { from: at, to: a },
        arm_c @ Edge { from: at, to: c },
        not Junction { at: > at },
        => {
            modify!(arm_a { label: Outline });
            modify!(arm_c { label: Outline });
            modify!(phase { is: Step::FirstPoint });
        }
    }

    rule last_point_arrow {
        phase @ Phase { is: Step::LastPoint },
        Junction { kind: Kind::Arrow, at, a, b, c },
        arm_a @ Edge { from: at, to: a },
        arm_b @ Edge { from: at, to: b },
        arm_c @ Edge { from: at, to: c },
        not Junction { at: > at },
        => {
            modify!(arm_a { label: Outline });
            modify!(arm_b { label: Convex });
            modify!(arm_c { label: Outline });
            modify!(phase { is: Step::FirstPoint });
        }
    }

    rule first_point_corner {
        phase @ Phase { is: Step::FirstPoint },
        Junction { kind: Kind::Corner, at, a, c },
        arm_a @ Edge { from: at, to: a },
        arm_c @ Edge { from: at, to: c },
        not Junction { at: < at },
        => {
            modify!(arm_a { label: Outline });
            modify!(arm_c { label: Outline });
            modify!(phase { is: Step::Label });
        }
    }

    rule first_point_arrow {
        phase @ Phase { is: Step::FirstPoint },
        Junction { kind: Kind::Arrow, at, a, b, c },
        arm_a @ Edge { from: at, to: a },
        arm_b @ Edge { from: at, to: b },
        arm_c @ Edge { from: at, to: c },
        not Junction { at: < at },
        => {
            modify!(arm_a { label: Outline });
            modify!(arm_b { label: Convex });
            modify!(arm_c { label: Outline });
            modify!(phase { is: Step::Label });
        }
    }

    rule mirror_label {
        Phase { is: Step::Label },
        known @ Edge { from: p, to: q, label, label: != Unknown },
        back @ Edge { from: q, to: p, label: Unknown },
        => {
            modify!(known { drawn: true });
            modify!(back { label, drawn: true });
        }
    }

    rule corner {
        Phase { is: Step::Label },
        Junction { kind: Kind::Corner, at },
        Edge { from: at, to: x, label: Convex | Concave },
        arm_y @ Edge { from: at, to: != x, label: Unknown },
        => modify!(arm_y { label: Outline })
    }

    #[salience(5)]
    rule tee_left {
        Phase { is: Step::Label },
        Junction { kind: Kind::Tee, at, a, c },
        arm_a @ Edge { from: at, to: a, label: Unknown },
        arm_c @ Edge { from: at, to: c },
        => {
            modify!(arm_a { label: Outline });
            modify!(arm_c { label: Outline });
        }
    }

    rule tee_right {
        Phase { is: Step::Label },
        Junction { kind: Kind::Tee, at, a, c },
        arm_a @ Edge { from: at, to: a },
        arm_c @ Edge { from: at, to: c, label: Unknown },
        => {
            modify!(arm_a { label: Outline });
            modify!(arm_c { label: Outline });
        }
    }

    rule fork_convex {
        Phase { is: Step::Label },
        Junction { kind: Kind::Fork, at },
        Edge { from: at, to: x, label: Convex },
        arm_y @ Edge { from: at, to: y, to: != x, label: Unknown },
        arm_z @ Edge { from: at, to: != x, to: != y },
        => {
            modify!(arm_y { label: Convex });
            modify!(arm_z { label: Convex });
        }
    }

    rule fork_mixed {
        Phase { is: Step::Label },
        Junction { kind: Kind::Fork, at },
        Edge { from: at, to: x, label: Outline },
        Edge { from: at, to: y, to: != x, label: Concave },
        arm_z @ Edge { from: at, to: != x, to: != y, label: Unknown },
        => modify!(arm_z { label: Outline })
    }

    rule fork_outline {
        Phase { is: Step::Label },
        Junction { kind: Kind::Fork, at },
        Edge { from: at, to: x, label: Outline },
        Edge { from: at, to: y, to: != x, label: Outline },
        arm_z @ Edge { from: at, to: != x, to: != y, label: Unknown },
        => modify!(arm_z { label: Concave })
    }

    rule fork_concave {
        Phase { is: Step::Label },
        Junction { kind: Kind::Fork, at },
        Edge { from: at, to: x, label: Concave },
        Edge { from: at, to: y, to: != x, label: Concave },
        arm_z @ Edge { from: at, to: != x, to: != y, label: Unknown },
        => modify!(arm_z { label: Concave })
    }

    #[salience(5)]
    rule arrow_left_to_shaft {
        Phase { is: Step::Label },
        Junction { kind: Kind::Arrow, at, a, b, c },
        Edge { from: at, to: a, label: label @ (Outline | Concave) },
        arm_b @ Edge { from: at, to: b, label: Unknown },
        arm_c @ Edge { from: at, to: c },
        => {
            modify!(arm_b { label: Convex });
            modify!(arm_c { label });
        }
    }

    rule arrow_left_to_barb {
        Phase { is: Step::Label },
        Junction { kind: Kind::Arrow, at, a, b, c },
        Edge { from: at, to: a, label: label @ (Outline | Concave) },
        arm_b @ Edge { from: at, to: b },
        arm_c @ Edge { from: at, to: c, label: Unknown },
        => {
            modify!(arm_b { label: Convex });
            modify!(arm_c { label });
        }
    }

    #[salience(5)]
    rule arrow_convex_left_to_shaft {
        Phase { is: Step::Label },
        Junction { kind: Kind::Arrow, at, a, b, c },
        Edge { from: at, to: a, label: Convex },
        arm_b @ Edge { from: at, to: b, label: Unknown },
        arm_c @ Edge { from: at, to: c },
        => {
            modify!(arm_b { label: Concave });
            modify!(arm_c { label: Convex });
        }
    }

    rule arrow_convex_left_to_barb {
        Phase { is: Step::Label },
        Junction { kind: Kind::Arrow, at, a, b, c },
        Edge { from: at, to: a, label: Convex },
        arm_b @ Edge { from: at, to: b },
        arm_c @ Edge { from: at, to: c, label: Unknown },
        => {
            modify!(arm_b { label: Concave });
            modify!(arm_c { label: Convex });
        }
    }

    rule arrow_shaft_to_left {
        Phase { is: Step::Label },
        Junction { kind: Kind::Arrow, at, a, b, c },
        Edge { from: at, to: b, label: Concave },
        arm_c @ Edge { from: at, to: c },
        arm_a @ Edge { from: at, to: a, label: Unknown },
        => {
            modify!(arm_c { label: Convex });
            modify!(arm_a { label: Convex });
        }
    }

    #[salience(5)]
    rule arrow_right_to_shaft {
        Phase { is: Step::Label },
        Junction { kind: Kind::Arrow, at, a, b, c },
        Edge { from: at, to: c, label: label @ (Outline | Concave) },
        arm_b @ Edge { from: at, to: b, label: Unknown },
        arm_a @ Edge { from: at, to: a },
        => {
            modify!(arm_b { label: Convex });
            modify!(arm_a { label });
        }
    }

    rule arrow_right_to_barb {
        Phase { is: Step::Label },
        Junction { kind: Kind::Arrow, at, a, b, c },
        Edge { from: at, to: c, label: label @ (Outline | Concave) },
        arm_b @ Edge { from: at, to: b },
        arm_a @ Edge { from: at, to: a, label: Unknown },
        => {
            modify!(arm_b { label: Convex });
            modify!(arm_a { label });
        }
    }

    #[salience(5)]
    rule arrow_convex_right_to_shaft {
        Phase { is: Step::Label },
        Junction { kind: Kind::Arrow, at, a, b, c },
        Edge { from: at, to: c, label: Convex },
        arm_b @ Edge { from: at, to: b, label: Unknown },
        arm_a @ Edge { from: at, to: a },
        => {
            modify!(arm_b { label: Concave });
            modify!(arm_a { label: Convex });
        }
    }

    rule arrow_convex_right_to_barb {
        Phase { is: Step::Label },
        Junction { kind: Kind::Arrow, at, a, b, c },
        Edge { from: at, to: c, label: Convex },
        arm_b @ Edge { from: at, to: b },
        arm_a @ Edge { from: at, to: a, label: Unknown },
        => {
            modify!(arm_b { label: Concave });
            modify!(arm_a { label: Convex });
        }
    }

    #[salience(5)]
    rule arrow_shaft_to_right {
        Phase { is: Step::Label },
        Junction { kind: Kind::Arrow, at, a, b, c },
        Edge { from: at, to: b, label: Concave },
        arm_a @ Edge { from: at, to: a },
        arm_c @ Edge { from: at, to: c, label: Unknown },
        => {
            modify!(arm_a { label: Convex });
            modify!(arm_c { label: Convex });
        }
    }

    #[salience(-10)]
    rule all_labelled {
        phase @ Phase { is: Step::Label },
        => modify!(phase { is: Step::Draw })
    }

    rule draw_labelled {
        Phase { is: Step::Draw },
        edge @ Edge { drawn: false, label: != Unknown },
        => modify!(edge { drawn: true })
    }

    rule draw_unknown {
        Phase { is: Step::Draw },
        edge @ Edge { drawn: false, label: Unknown },
        => modify!(edge { drawn: true })
    }

    #[salience(-10)]
    rule all_drawn {
        phase @ Phase { is: Step::Draw },
        not Edge { drawn: false },
        => modify!(phase { is: Step::Done })
    }
}
