//! `defer!`: answers that come after the run which asked for them.

use std::{mem, sync::mpsc, thread};

use rete_runtime::{Engine, ErrorKind, Fact, Pending, UnknownTypes, rules};
use serde::{Deserialize, Serialize};

#[derive(Fact, Clone, Serialize, Deserialize)]
struct Applicant(u32);

#[derive(Fact, Clone, Serialize, Deserialize)]
#[fact(set)]
struct Score {
    id: u32,
    points: u16,
}

#[derive(Fact, Clone, Serialize, Deserialize)]
#[fact(set)]
struct Unscored(u32);

rules! {
    #[derive(Clone, Default)]
    struct Lender { asked: Vec<(u32, Pending)>, log: Vec<String> }
    backward Score { id };

    rule cached { need Score { id } => self.log.push(format!("not cached {id}")) }
    rule fetch { need Score { id } => self.asked.push((id, defer!())) }
    rule unscored { Applicant(id), not Score { id } => infer Unscored(id) }
    rule decline { Unscored(id) => self.log.push(format!("decline {id}")) }
    rule accept { Applicant(id), Score { id, points: > 600 } => self.log.push(format!("accept {id}")) }
    rule remind { Applicant(id), after 10 => self.log.push(format!("remind {id} at {}", now!())) }
    query score(id: u32) -> Option<u16> { Score { id, points } => points }
}

fn asking<const N: usize>(ids: [u32; N]) -> (Engine<Lender>, [Pending; N]) {
    let mut engine = Engine::new(Lender::default());
    engine.extend(ids.map(Applicant));
    assert_eq!(engine.run().unwrap().waiting, N);
    engine.state_mut().log.clear();
    let asked = asked(&mut engine);
    (engine, asked)
}

fn asked<const N: usize>(engine: &mut Engine<Lender>) -> [Pending; N] {
    let mut asked = mem::take(&mut engine.state_mut().asked);
    asked.sort_by_key(|&(id, _)| id);
    Vec::from_iter(asked.into_iter().map(|(_, pending)| pending)).try_into().unwrap()
}

#[test]
fn fetches_overlap_and_nothing_acts_or_answers_until_all_have_ended() {
    let (mut engine, [first, second]) = asking([1, 2]);
    engine.insert(Score { id: 2, points: 700 });
    engine.resume(second).unwrap();
    let report = engine.run_until(50).unwrap();
    assert_eq!((report.fired, report.waiting, engine.now()), (0, 1, 0));
    assert!(engine.agenda().unwrap().is_empty());
    for error in [engine.query().err(), engine.view().err(), engine.changes::<Unscored>().err()] {
        let error = error.unwrap();
        assert!(matches!(error.kind(), ErrorKind::NeedWaiting) && error.rules() == ["fetch"]);
    }

    engine.resume(thread::spawn(move || first).join().unwrap()).unwrap();
    assert_eq!(engine.run_until(50).unwrap().waiting, 0);
    assert_eq!(engine.state().log, ["decline 1", "accept 2", "remind 1 at 10", "remind 2 at 10"]);
}

#[test]
fn a_fetch_that_is_given_up_is_made_again_and_no_other_is() {
    let (mut engine, [given_up, kept]) = asking([1, 2]);
    drop(given_up);
    let report = engine.run().unwrap();
    assert_eq!((report.fired, report.waiting, engine.state().asked[0].0), (1, 2, 1));
    let [again] = asked(&mut engine);
    engine.insert(Score { id: 1, points: 700 });
    [again, kept].into_iter().try_for_each(|pending| engine.resume(pending)).unwrap();
    engine.run().unwrap();
    assert_eq!(engine.state().log, ["decline 2", "accept 1"]);
}

#[test]
fn a_fetch_that_is_given_up_holds_no_query_back_once_its_answer_is_there() {
    let (mut engine, [given_up]) = asking([1]);
    drop(given_up);
    assert!(matches!(engine.query().unwrap_err().kind(), ErrorKind::NeedWaiting));
    engine.insert(Score { id: 1, points: 700 });
    assert!(engine.query().is_ok());
}

#[test]
fn a_once_rule_tries_again_and_a_failed_action_promises_nothing() {
    rules! {
        struct Flaky { tries: u32 }
        backward Score { id };
        #[once]
        rule fetch {
            need Score { id: _ } => {
                let pending = defer!();
                self.tries += 1;
                if self.tries == 1 { Err("no connection")? }
                if self.tries == 3 { mem::forget(pending) }
            }
        }
        rule decline { Applicant(id), not Score { id } => panic!("no answer has come") }
    }
    let mut engine = Engine::new(Flaky { tries: 0 });
    engine.insert(Applicant(1));
    assert!(matches!(engine.run().unwrap_err().kind(), ErrorKind::Action(_)));
    let mut run = || engine.run().map(|report| (report.fired, report.waiting)).unwrap();
    assert_eq!([run(), run(), run()], [(1, 1), (1, 1), (0, 1)]);
}

#[test]
fn a_restored_engine_fetches_again_and_the_saved_one_goes_on() {
    let (mut engine, [ended, open]) = asking([1, 2]);
    engine.resume(ended).unwrap();
    let snapshot = engine.snapshot().unwrap();
    assert_eq!(engine.run().map(|report| (report.fired, report.waiting)).unwrap(), (0, 1));

    let mut restored = Engine::from_snapshot(Lender::default(), &snapshot, UnknownTypes::Refuse).unwrap();
    assert_eq!((restored.run().unwrap().fired, restored.state().asked[0].0), (1, 2));
    assert!(matches!(restored.resume(open.clone()).unwrap_err().kind(), ErrorKind::ForeignPending));
    engine.resume(open).unwrap();
    assert_eq!(engine.run().unwrap().fired, 2);
}

#[test]
fn a_clone_takes_the_same_answer_or_else_fetches_its_own() {
    let (mut engine, [pending]) = asking([1]);
    let (mut told, mut untold) = (engine.clone(), engine.clone());
    told.resume(pending.clone()).unwrap();
    engine.resume(pending).unwrap();
    assert_eq!([&mut engine, &mut told, &mut untold].map(|own| own.run().unwrap().waiting), [0, 0, 1]);
    assert_eq!((told.state().log.len(), untold.state().asked.len()), (1, 1));
}

#[test]
fn a_query_is_asked_again_and_its_goal_lasts_until_it_is_answered() {
    let mut engine = Engine::new(Lender::default());
    for (id, points) in [(1, None), (2, Some(700)), (1, None)] {
        assert!(matches!(engine.prove().score(id).unwrap_err().kind(), ErrorKind::NeedWaiting));
        let [pending] = asked(&mut engine);
        engine.extend(points.map(|points| Score { id, points }));
        engine.resume(pending).unwrap();
        assert_eq!(engine.prove().score(id).unwrap(), points);
    }
}

#[test]
fn a_query_that_is_given_up_holds_nothing_back() {
    let mut engine = Engine::new(Lender::default());
    engine.prove().score(1).unwrap_err();
    let [_] = asked(&mut engine);
    engine.prove().score(1).unwrap_err();
    let [_] = asked(&mut engine);
    assert_eq!(engine.run().map(|report| (report.fired, report.waiting)).unwrap(), (0, 0));
}

#[test]
fn nothing_is_proved_while_an_answer_is_on_its_way_and_a_reset_waits_for_none() {
    let (mut engine, [pending]) = asking([1]);
    let (unscored, _) = engine.entries::<Unscored>().next().unwrap();
    assert!(matches!(engine.why(unscored).unwrap_err().kind(), ErrorKind::NeedWaiting));
    engine.reset();
    assert!(matches!(engine.resume(pending).unwrap_err().kind(), ErrorKind::ForeignPending));
}

#[test]
fn a_live_engine_is_resumed_by_a_message() {
    rules! {
        struct Desk { bureau: mpsc::Sender<(u32, Pending)>, points: u16 }
        backward Score { id };
        rule fetch { need Score { id } => _ = self.bureau.send((id, defer!())) }
        rule note { Applicant(id), Score { id, points } => self.points = points }
    }
    let (bureau, requests) = mpsc::channel();
    let (mut live, sender) = Engine::new(Desk { bureau, points: 0 }).live(4);
    sender.insert(Applicant(1)).unwrap();
    thread::spawn(move || {
        let (id, pending) = requests.recv().unwrap();
        sender.change(move |engine| {
            engine.insert(Score { id, points: 640 });
            engine.resume(pending).unwrap();
        })
    });
    assert_eq!((live.run().unwrap().waiting, live.engine().state().points), (0, 640));
}

#[test]
fn a_condition_that_fails_for_want_of_an_answer_waits_for_it() {
    rules! {
        struct Strict { asked: Option<Pending> }
        backward Score { id };
        rule fetch { need Score { id: _ } => self.asked = Some(defer!()) }
        rule required { Applicant(id), not Score { id }, if Err("there is no score")? => () }
    }
    let mut engine = Engine::new(Strict { asked: None });
    engine.insert(Applicant(1));
    assert_eq!(engine.run().unwrap().waiting, 1);
    let pending = engine.state_mut().asked.take().unwrap();
    engine.resume(pending).unwrap();
    assert!(matches!(engine.run().unwrap_err().kind(), ErrorKind::Condition(_)));
}
