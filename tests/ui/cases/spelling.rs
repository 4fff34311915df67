include!("../shop.rs");

#[derive(Fact)]
#[fact(set)]
struct Level(u32);

#[derive(Fact)]
#[fact(set)]
enum Alarm {
    Low,
}

impl Alarm {
    const DEFAULT: Self = Self::Low;
}

const N: u32 = 1;
const TWO: u32 = 2;

rules! {
    struct OneCapital;

    rule level { not Level(N) => infer Level(1) }
}

rules! {
    struct SeveralPatterns;

    rule level { not Level(N | TWO) => infer Level(2) }
}

rules! {
    struct ConstantOfTheType;

    rule alarm { not Alarm::Low => infer Alarm::DEFAULT }
}

rules! {
    #[unoptimised(false)]
    struct Shop;

    #[salience(1)]
    #[salience(2)]
    rule two_saliences { Order => {} }
    rule no_key { let n = count() over Order by () => show(n) }
}

fn main() {}
