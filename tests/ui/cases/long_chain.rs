macro_rules! doubled {
    ([$($chain:tt)*] x $($more:tt)*) => { doubled!([$($chain)* $($chain)*] $($more)*); };
    ([$($chain:tt)*]) => {
        rete_runtime::rules! {
            struct Shop;

            rule too_long { if 0 $($chain)* > 0 => {} }
        }
    };
}

doubled!([+ 1] x x x x x x x x x x);

fn main() {}
