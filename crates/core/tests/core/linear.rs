use dashu_int::UBig;
use dashu_ratio::RBig;
use oddsmith_core::linear::System;
use oddsmith_core::{Control, Exact, Float, Halt, Meter, Residue, Stop, Weight};

use crate::reference::*;

type Moves = Vec<(u32, Option<u32>, RBig)>;

/// State 0 leaves and every other can step to a lower one, before they are shuffled.
fn random_moves(
    random: &mut Random,
    size: usize,
    mut draw: impl FnMut(&mut Random) -> UBig,
) -> Moves {
    let mut names: Vec<u32> = (0..size as u32).collect();
    (0..size).for_each(|at| names.swap(at, random.below(at + 1)));
    let (mut moves, most) = (Vec::new(), 1 + random.below(6));
    for state in 0..size {
        let mut targets = vec![(state > 0).then(|| names[random.below(state)])];
        targets.extend(
            (0..random.below(most + 1)).map(|_| names.get(random.below(size + 1)).copied()),
        );
        let weights: Vec<UBig> = targets.iter().map(|_| draw(random)).collect();
        let total: UBig = weights.iter().sum();
        for (to, weight) in targets.into_iter().zip(weights) {
            moves.push((names[state], to, RBig::from_parts(weight.into(), total.clone())));
        }
    }
    moves
}

fn system<W: Weight>(size: usize, moves: &Moves) -> System<W> {
    let mut system = System::new(size);
    moves.iter().for_each(|(from, to, chance)| system.add(*from, *to, &weight(chance)));
    system
}

fn check<W: Weight>(moves: &Moves, right: &[RBig], truths: &[Vec<RBig>; 2]) {
    metered(|meter| {
        let factored = system::<W>(right.len(), moves).factor(meter).unwrap();
        let signed = right.iter().any(|value| *value < RBig::ZERO);
        let right: Vec<W> = right.iter().map(weight).collect();
        let found = [factored.visits(&right, meter), factored.values(&right, meter)];
        for (found, truths) in found.into_iter().zip(truths) {
            for (found, truth) in found.unwrap().iter().zip(truths) {
                if signed { assert_is(found, truth) } else { assert_near(found, truth, 1e-10) }
            }
        }
    });
}

fn check_random(cases: u64, most: usize, draw: impl Fn(&mut Random) -> UBig) {
    for seed in 0..cases {
        let random = &mut Random::new(seed);
        let size = 1 + random.below(most);
        let moves = random_moves(random, size, &draw);
        let mut chances = vec![vec![RBig::ZERO; size]; size];
        for (from, to, chance) in &moves {
            to.inspect(|&to| chances[*from as usize][to as usize] += chance);
        }
        let entry = |random: &mut Random| {
            let value = random.fraction(4) * RBig::from(draw(random));
            if seed % 2 == 0 { &value * &value } else { value }
        };
        let right: Vec<RBig> = (0..size).map(|_| entry(random)).collect();
        let truths = [solve(&transposed(&chances), &right), solve(&chances, &right)];
        check::<Exact>(&moves, &right, &truths);
        check::<Float>(&moves, &right, &truths);
        check::<Residue>(&moves, &right, &truths);
    }
}

#[test]
fn small_chances_agree_with_gaussian_elimination() {
    check_random(300, 14, |random| random.natural(4));
    check_random(25, 60, |random| random.natural(2));
}

#[test]
fn long_chances_agree_with_gaussian_elimination() {
    check_random(60, 14, |random| random.natural(90));
}

#[test]
fn chances_beyond_the_range_of_doubles_agree_with_gaussian_elimination() {
    check_random(40, 11, |random| random.natural(3) << (150 * random.below(3).pow(3)));
}

/// Those that make `answer` the visits, and the values.
fn right_sides(moves: &Moves, answer: &[RBig]) -> (Vec<RBig>, Vec<RBig>) {
    let (mut arriving, mut rewards) = (answer.to_vec(), answer.to_vec());
    for (from, to, chance) in moves {
        if let (from, Some(to)) = (*from as usize, to.map(|to| to as usize)) {
            arriving[to] -= &answer[from] * chance;
            rewards[from] -= &answer[to] * chance;
        }
    }
    (arriving, rewards)
}

/// Too large for the reference, so the right side is made from the answer.
#[test]
fn large_systems_give_back_the_answer_they_were_made_from() {
    for seed in 0..6 {
        let (random, size) = (&mut Random::new(seed), 500);
        let moves = random_moves(random, size, |random| random.natural(3));
        let answer: Vec<RBig> = (0..size).map(|_| random.fraction(6)).collect();
        let (arriving, rewards) = right_sides(&moves, &answer);
        fn check<W: Weight>(moves: &Moves, rights: [&[RBig]; 2], answer: &[RBig]) {
            metered(|meter| {
                let factored = system::<W>(answer.len(), moves).factor(meter).unwrap();
                let [b, r] = rights.map(|right| right.iter().map(weight).collect::<Vec<W>>());
                for found in [factored.visits(&b, meter), factored.values(&r, meter)] {
                    found
                        .unwrap()
                        .iter()
                        .zip(answer)
                        .for_each(|(found, truth)| assert_is(found, truth));
                }
            });
        }
        check::<Exact>(&moves, [&arriving, &rewards], &answer);
        check::<Float>(&moves, [&arriving, &rewards], &answer);
        check::<Residue>(&moves, [&arriving, &rewards], &answer);
    }
}

#[test]
fn a_pivot_that_the_prime_divides_is_reported() {
    let moves = vec![(0, Some(0), ratio(1, 8)), (0, None, ratio(7, 8))];
    metered(|meter| {
        let halt = Residue::modulo(7, || system::<Residue>(1, &moves).factor(meter).err());
        assert_eq!(halt, Some(Halt::NotInvertible));
        Residue::modulo(3, || {
            let factored = system::<Residue>(1, &moves).factor(meter).unwrap();
            assert_is(&factored.values(&[Residue::one()], meter).unwrap()[0], &ratio(8, 7));
        });
    });
}

#[test]
fn a_pivot_that_the_lifting_prime_divides_does_no_harm() {
    let (prime, size) = ((1 << 62) - 57, 12);
    let moves: Moves = (0..size)
        .flat_map(|state| {
            [(state, None, ratio(prime, 1 << 62)), (state, Some(state), ratio(57, 1 << 62))]
        })
        .collect();
    let truth = vec![ratio(1 << 62, prime as u64); size as usize];
    check::<Exact>(&moves, &vec![RBig::ONE; size as usize], &[truth.clone(), truth]);
}

#[test]
fn budgets_and_memory_limits_are_kept() {
    let moves = random_moves(&mut Random::new(2), 3000, |random| random.natural(3));
    let mut control = Control::default();
    let solve = |meter: &Meter| {
        let factored = system::<Exact>(3000, &moves).factor(meter)?;
        factored.values(&vec![Exact::one(); 3000], meter)
    };
    assert_eq!(solve(&Meter::new(&control, Some(3_000_000))).err(), Some(Halt::OverBudget));
    control.max_memory = 100_000;
    assert!(matches!(solve(&Meter::new(&control, None)), Err(Halt::Stop(Stop::Limit(_)))));
}

/// A memory limit that the factors do not fit stands in for a much larger system.
#[test]
fn iteration_gives_bounds_that_hold() {
    let mut control = Control::default();
    control.max_memory = 2_500_000;
    let meter = &Meter::new(&control, None);
    for seed in 0..4 {
        let (random, size) = (&mut Random::new(seed), 2500);
        let mut moves = Moves::new();
        for state in 0..size as u32 {
            moves.push((state, state.checked_sub(1), ratio(1, 3)));
            moves.extend([(); 4].map(|_| (state, Some(random.below(size) as u32), ratio(1, 6))));
        }
        let answer: Vec<RBig> = (0..size).map(|_| ratio(random.between(1000, 9000), 7)).collect();
        let (arriving, rewards) = right_sides(&moves, &answer);
        let refused =
            Residue::modulo(PRIME, || system::<Residue>(size, &moves).factor(meter).err());
        assert!(matches!(refused, Some(Halt::Stop(Stop::Limit(_)))));
        let factored = system::<Float>(size, &moves).factor(meter).unwrap();
        let [b, r] = [arriving, rewards].map(|right| right.iter().map(weight).collect::<Vec<_>>());
        for found in [factored.visits(&b, meter), factored.values(&r, meter)] {
            let found = found.unwrap();
            found.iter().zip(&answer).for_each(|(found, truth)| assert_near(found, truth, 1e-8));
        }
    }
}
