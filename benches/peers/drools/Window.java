import static org.drools.model.PatternDSL.*;

import java.io.*;
import java.util.*;
import org.drools.core.base.accumulators.AbstractAccumulateFunction;
import org.drools.model.Variable;
import org.drools.model.impl.ModelImpl;
import org.drools.modelcompiler.KieBaseBuilder;
import org.kie.api.KieBase;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;

/** The twin of `window`. Events expire from a plain queue, which spares Drools a timer for each. */
class Window implements Peer.Workload {
  public record Event(int key, long value, long expires) {}

  record Held(FactHandle handle, long expires) {}

  public record Totals(long count, long sum, long peak) {}

  /** All three aggregates in one function, with the three numbers as its context. */
  public static class Tally extends AbstractAccumulateFunction<long[]> {
    public long[] createContext() { return new long[3]; }
    public void init(long[] totals) { Arrays.fill(totals, 0); }
    public boolean supportsReverse() { return true; }
    public Class<?> getResultType() { return Totals.class; }
    public Object getResult(long[] totals) { return new Totals(totals[0], totals[1], totals[2]); }
    public void writeExternal(ObjectOutput out) {}
    public void readExternal(ObjectInput in) {}

    public void accumulate(long[] totals, Object value) {
      totals[0]++;
      totals[1] += (Long) value;
      totals[2] = Math.max(totals[2], (Long) value);
    }

    public void reverse(long[] totals, Object value) {
      totals[0]--;
      totals[1] -= (Long) value;
    }

    /** When the peak goes, Drools adds up the group again. */
    public boolean tryReverse(long[] totals, Object value) {
      reverse(totals, value);
      return (Long) value < totals[2];
    }
  }

  static final int BUSY = 15;

  final List<Event> events = new ArrayList<>();
  final KieBase base = build();
  long checksum;

  Window(List<String[]> rows) {
    for (String[] cells : rows) {
      events.add(new Event(Integer.parseInt(cells[0]), Long.parseLong(cells[1]), Long.parseLong(cells[2])));
    }
  }

  KieBase build() {
    Variable<Event> event = declarationOf(Event.class, "event");
    Variable<Integer> key = declarationOf(Integer.class, "key");
    Variable<Long> value = declarationOf(Long.class, "value");
    Variable<Totals> totals = declarationOf(Totals.class, "totals");
    ModelImpl model = new ModelImpl();
    model.addRule(rule("report").build(
        groupBy(pattern(event).bind(value, e -> e.value), event, key, e -> e.key,
            accFunction(Tally::new, value).as(totals)),
        pattern(totals).expr("busy", own -> own.count >= BUSY),
        on(totals).execute(own -> checksum += own.count * own.sum + own.peak)));
    return KieBaseBuilder.createKieBaseFromModel(model);
  }

  public Peer.Sample run() {
    checksum = 0;
    KieSession session = base.newKieSession();
    Deque<Held> window = new ArrayDeque<>();
    long start = System.nanoTime(), now = 0;
    for (Event event : events) {
      window.add(new Held(session.insert(event), event.expires));
      session.fireAllRules();
      for (now++; window.peek().expires <= now; session.fireAllRules()) session.delete(window.poll().handle);
    }
    double seconds = Peer.secondsSince(start);
    session.dispose();
    return new Peer.Sample(seconds, Long.toString(checksum));
  }
}
