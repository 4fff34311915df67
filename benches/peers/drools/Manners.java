import static org.drools.model.Index.ConstraintType.EQUAL;
import static org.drools.model.PatternDSL.*;

import java.util.*;
import org.drools.model.Rule;
import org.drools.model.Variable;
import org.drools.model.impl.ModelImpl;
import org.drools.modelcompiler.KieBaseBuilder;
import org.kie.api.KieBase;
import org.kie.api.runtime.KieSession;

/** The twin of examples/manners/rules.rs. Drools has no depth-first order, so salience gives it. */
class Manners implements Peer.Workload {
  public static class Guest {
    final int name, sex, hobby;

    Guest(int name, int sex, int hobby) {
      this.name = name;
      this.sex = sex;
      this.hobby = hobby;
    }
  }

  public static class Row {
    final int id, parent, length, last;
    boolean copied;

    Row(int id, int parent, int length, int last, boolean copied) {
      this.id = id;
      this.parent = parent;
      this.length = length;
      this.last = last;
      this.copied = copied;
    }
  }

  public record Table(int seats) {}

  public record Seat(int row, int name, int number) {}

  public record Tried(int row, int name, int hobby) {}

  public static class Phase {
    int is = START;
  }

  public static class NextId {
    int id = 1;
  }

  static final int START = 0, EXTEND = 1, COPY = 2, CHECK = 3, REPORT = 4;

  final Variable<Phase> phase = declarationOf(Phase.class, "phase");
  final Variable<NextId> next = declarationOf(NextId.class, "next");
  final Variable<Table> table = declarationOf(Table.class, "table");
  final Variable<Guest> left = declarationOf(Guest.class, "left");
  final Variable<Guest> right = declarationOf(Guest.class, "right");
  final Variable<Row> row = declarationOf(Row.class, "row");
  final Variable<Seat> seat = declarationOf(Seat.class, "seat");
  final Variable<Seat> taken = declarationOf(Seat.class, "taken");
  final Variable<Tried> tried = declarationOf(Tried.class, "tried");

  final List<Guest> guests = new ArrayList<>();
  final TreeMap<Integer, Integer> seated = new TreeMap<>();
  final KieBase base = build();

  Manners(List<String[]> rows) {
    for (String[] cells : rows) {
      int[] numbers = Arrays.stream(cells).mapToInt(Integer::parseInt).toArray();
      guests.add(new Guest(numbers[0], numbers[1], numbers[2]));
    }
  }

  PatternDef<Phase> during(int step) {
    return pattern(phase).expr("is" + step, p -> p.is == step,
        alphaIndexedBy(int.class, EQUAL, 0, p -> p.is, step));
  }

  PatternDef<Row> copied(boolean copied) {
    return pattern(row).expr("copied" + copied, r -> r.copied == copied,
        alphaIndexedBy(boolean.class, EQUAL, 4, r -> r.copied, copied));
  }

  PatternDef<Seat> inRow(Variable<Seat> variable) {
    return pattern(variable).expr("inRow", row, (s, r) -> s.row == r.id,
        betaIndexedBy(int.class, EQUAL, 0, s -> s.row, r -> r.id, int.class));
  }

  KieBase build() {
    ModelImpl model = new ModelImpl();
    model.addRule(rule("seat_first").build(
        during(START), pattern(left), pattern(next),
        on(phase, left, next).execute((drools, p, guest, n) -> {
          drools.insert(new Row(n.id, 0, 1, guest.name, true));
          drools.insert(new Seat(n.id, guest.name, 1));
          n.id++;
          drools.update(n);
          p.is = EXTEND;
          drools.update(p);
        })));
    model.addRule(rule("extend_row").attribute(Rule.Attribute.SALIENCE, supply(row, r -> r.id)).build(
        during(EXTEND),
        copied(true),
        pattern(left).expr("last", row, (g, r) -> g.name == r.last,
            betaIndexedBy(int.class, EQUAL, 0, g -> g.name, r -> r.last, int.class)),
        pattern(right)
            .expr("hobby", left, (g, l) -> g.hobby == l.hobby,
                betaIndexedBy(int.class, EQUAL, 2, g -> g.hobby, l -> l.hobby, int.class))
            .expr("sex", left, (g, l) -> g.sex != l.sex),
        pattern(next),
        not(inRow(taken).expr("takenByGuest", right, (s, g) -> s.name == g.name,
            betaIndexedBy(int.class, EQUAL, 1, s -> s.name, g -> g.name, int.class))),
        not(pattern(tried)
            .expr("triedRow", row, (t, r) -> t.row == r.id,
                betaIndexedBy(int.class, EQUAL, 0, t -> t.row, r -> r.id, int.class))
            .expr("triedName", right, (t, g) -> t.name == g.name,
                betaIndexedBy(int.class, EQUAL, 1, t -> t.name, g -> g.name, int.class))
            .expr("triedHobby", left, (t, g) -> t.hobby == g.hobby,
                betaIndexedBy(int.class, EQUAL, 2, t -> t.hobby, g -> g.hobby, int.class))),
        on(phase, row, right, next).execute((drools, p, r, guest, n) -> {
          drools.insert(new Row(n.id, r.id, r.length + 1, guest.name, false));
          drools.insert(new Seat(n.id, guest.name, r.length + 1));
          drools.insert(new Tried(r.id, guest.name, guest.hobby));
          n.id++;
          drools.update(n);
          p.is = COPY;
          drools.update(p);
        })));
    model.addRule(rule("copy_seat").attribute(Rule.Attribute.SALIENCE, 10).build(
        during(COPY),
        copied(false),
        pattern(seat).expr("inParent", row, (s, r) -> s.row == r.parent,
            betaIndexedBy(int.class, EQUAL, 0, s -> s.row, r -> r.parent, int.class)),
        not(inRow(taken).expr("takenBySeat", seat, (t, s) -> t.name == s.name,
            betaIndexedBy(int.class, EQUAL, 1, t -> t.name, s -> s.name, int.class))),
        on(row, seat).execute((drools, r, s) -> drools.insert(new Seat(r.id, s.name, s.number)))));
    model.addRule(rule("finish_copy").build(
        during(COPY), copied(false),
        on(phase, row).execute((drools, p, r) -> {
          r.copied = true;
          drools.update(r);
          p.is = CHECK;
          drools.update(p);
        })));
    model.addRule(rule("table_full").attribute(Rule.Attribute.SALIENCE, 10).build(
        during(CHECK),
        pattern(table),
        pattern(row).expr("full", table, (r, t) -> r.length == t.seats,
            betaIndexedBy(int.class, EQUAL, 2, r -> r.length, t -> t.seats, int.class)),
        on(phase).execute((drools, p) -> {
          p.is = REPORT;
          drools.update(p);
        })));
    model.addRule(rule("keep_going").build(
        during(CHECK),
        on(phase).execute((drools, p) -> {
          p.is = EXTEND;
          drools.update(p);
        })));
    model.addRule(rule("report_seat").attribute(Rule.Attribute.SALIENCE, 10).build(
        during(REPORT),
        pattern(row),
        pattern(table).expr("filledBy", row, (t, r) -> t.seats == r.length,
            betaIndexedBy(int.class, EQUAL, 0, t -> t.seats, r -> r.length, int.class)),
        inRow(seat),
        on(seat).execute((drools, s) -> {
          drools.delete(s);
          seated.put(s.number, s.name);
        })));
    model.addRule(rule("stop").build(during(REPORT), on(phase).execute((drools, p) -> drools.halt())));
    return KieBaseBuilder.createKieBaseFromModel(model);
  }

  boolean fit(int a, int b) {
    return guests.stream().filter(x -> x.name == a).anyMatch(
        x -> guests.stream().anyMatch(y -> y.name == b && y.sex != x.sex && y.hobby == x.hobby));
  }

  public Peer.Sample run() {
    int seats = (int) guests.stream().mapToInt(guest -> guest.name).distinct().count();
    seated.clear();
    KieSession session = base.newKieSession();
    long start = System.nanoTime();
    guests.forEach(session::insert);
    session.insert(new Table(seats));
    session.insert(new NextId());
    session.insert(new Phase());
    int fired = session.fireAllRules(1_000_000 + seats * seats);
    double seconds = Peer.secondsSince(start);
    session.dispose();

    boolean valid = new HashSet<>(seated.values()).size() == seats;
    for (int number = 1; valid && number < seats; number++) {
      valid = fit(seated.get(number), seated.get(number + 1));
    }
    if (!valid) throw new IllegalStateException("Drools found no valid seating");
    return new Peer.Sample(seconds, "{\"seated\": " + seats + ", \"fired\": " + fired + "}");
  }
}
