import static org.drools.model.PatternDSL.*;

import java.util.*;
import java.util.stream.IntStream;
import org.drools.model.Rule;
import org.drools.model.RuleItemBuilder;
import org.drools.model.Variable;
import org.drools.model.impl.ModelImpl;
import org.drools.modelcompiler.KieBaseBuilder;
import org.kie.api.KieBase;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;

/** The twin of src/bin/churn/rules.rs. */
class Churn implements Peer.Workload {
  // Ids are boxed once, since Drools indexes by object.
  public static class Customer {
    Integer id;
    String name, region;
    int tier;
  }

  public static class Order {
    Integer id, customer;
    String product;
    int total, status;
  }

  public record Hold(Integer customer) {}

  public record Recall(String product) {}

  public record Embargo(String region, String product) {}

  enum Kind {
    AddCustomer, AddOrder, AddRecall, AddEmbargo, RemoveOrder, SetStatus, SetTier, AddHold,
    RemoveHold, Loaded
  }

  record Step(Kind kind, int[] numbers) {}

  static final int BASIC = 0, SILVER = 1, GOLD = 2;
  static final int NEW = 0, PAID = 1, SHIPPED = 2, RETURNED = 3;
  static final Peer.Field<Customer, Integer> ID = new Peer.Field<>(0, Integer.class, c -> c.id);
  static final Peer.Field<Customer, String> REGION = new Peer.Field<>(1, String.class, c -> c.region);
  static final Peer.Field<Customer, Integer> TIER = new Peer.Field<>(2, Integer.class, c -> c.tier);
  static final Peer.Field<Order, Integer> BUYER = new Peer.Field<>(0, Integer.class, o -> o.customer);
  static final Peer.Field<Order, String> PRODUCT = new Peer.Field<>(1, String.class, o -> o.product);
  static final Peer.Field<Order, Integer> STATUS = new Peer.Field<>(2, Integer.class, o -> o.status);
  static final Peer.Field<Hold, Integer> HELD = new Peer.Field<>(0, Integer.class, h -> h.customer);
  static final Peer.Field<Recall, String> RECALLED = new Peer.Field<>(0, String.class, r -> r.product);
  static final Peer.Field<Embargo, String> WHERE = new Peer.Field<>(0, String.class, e -> e.region);
  static final Peer.Field<Embargo, String> WHAT = new Peer.Field<>(1, String.class, e -> e.product);

  final Variable<Customer> customer = declarationOf(Customer.class, "customer");
  final Variable<Order> order = declarationOf(Order.class, "order");
  final Variable<Hold> hold = declarationOf(Hold.class, "hold");
  final Variable<Recall> recall = declarationOf(Recall.class, "recall");
  final Variable<Embargo> embargo = declarationOf(Embargo.class, "embargo");

  final String[] products = names("product-", 1000), regions = names("region-", 20);
  final List<Step> steps = new ArrayList<>();
  final ModelImpl model = new ModelImpl();
  final KieBase base = build();
  long checksum;

  Churn(List<String[]> rows) {
    for (String[] cells : rows) {
      int[] numbers = Arrays.stream(cells).skip(1).mapToInt(Integer::parseInt).toArray();
      steps.add(new Step(Kind.valueOf(cells[0]), numbers));
    }
  }

  static String[] names(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(number -> prefix + number).toArray(String[]::new);
  }

  PatternDef<Order> order(int status) {
    return Peer.is(pattern(order), STATUS, status);
  }

  PatternDef<Order> orderOver(int status, int total) {
    return order(status).expr("over" + total, o -> o.total > total);
  }

  PatternDef<Customer> customer(int tier) {
    return Peer.is(pattern(customer), TIER, tier);
  }

  PatternDef<Customer> buyer(int tier) {
    return Peer.join(customer(tier), ID, order, BUYER);
  }

  PatternDef<Hold> held() {
    return Peer.join(pattern(hold), HELD, order, BUYER);
  }

  PatternDef<Recall> recalled() {
    return Peer.join(pattern(recall), RECALLED, order, PRODUCT);
  }

  PatternDef<Embargo> embargoed() {
    return Peer.join(Peer.join(pattern(embargo), WHERE, customer, REGION), WHAT, order, PRODUCT);
  }

  void note(int number, RuleItemBuilder<?>... conditions) {
    RuleItemBuilder<?>[] items = Arrays.copyOf(conditions, conditions.length + 1);
    items[conditions.length] = on(order).execute(o -> checksum += number * o.total);
    model.addRule(rule("rule" + number).build(items));
  }

  KieBase build() {
    note(1, orderOver(NEW, 900), buyer(BASIC));
    note(2, order(NEW), buyer(GOLD), not(held()));
    note(3, orderOver(NEW, 500), buyer(SILVER), not(held()));
    note(4, order(NEW), held());
    note(5, order(NEW), recalled());
    PatternDef<Customer> notGold = pattern(customer).expr("notGold", c -> c.tier != GOLD);
    note(6, order(NEW), Peer.join(notGold, ID, order, BUYER), embargoed());
    note(7, orderOver(PAID, 800), buyer(BASIC), not(held()));
    note(8, order(PAID), held());
    note(9, order(PAID), recalled());
    note(10, order(PAID).expr("under100", o -> o.total < 100), buyer(SILVER));
    note(11, order(PAID), buyer(SILVER), not(embargoed()));
    note(12, orderOver(SHIPPED, 700), buyer(GOLD));
    note(13, order(SHIPPED), recalled(), not(held()));
    note(14, order(SHIPPED), buyer(BASIC), held());
    note(15, orderOver(RETURNED, 500), buyer(BASIC), not(held()));
    note(16, order(RETURNED), buyer(GOLD), not(recalled()));
    note(17, orderOver(RETURNED, 300), held());
    model.addRule(rule("rule18").build(
        customer(GOLD),
        not(Peer.join(order(NEW), BUYER, customer, ID)),
        on(customer).execute(c -> checksum += 18)));
    model.addRule(rule("rule19").build(
        customer(SILVER),
        Peer.join(pattern(hold), HELD, customer, ID),
        not(Peer.join(order(RETURNED), BUYER, customer, ID)),
        on(customer).execute(c -> checksum += 19)));
    model.addRule(rule("rule20").attribute(Rule.Attribute.SALIENCE, -10).build(
        order(PAID), buyer(GOLD), not(held()),
        on(order).execute((drools, o) -> {
          checksum += 20 * o.total;
          o.status = SHIPPED;
          drools.update(o);
        })));
    return KieBaseBuilder.createKieBaseFromModel(model);
  }

  /** One session, with its handles in arrays by id. */
  class Book {
    final KieSession session = base.newKieSession();
    final FactHandle[] customers = new FactHandle[steps.size()];
    final FactHandle[] orders = new FactHandle[steps.size()];
    final FactHandle[] holds = new FactHandle[steps.size()];
    boolean loaded;

    void apply(Kind kind, int[] n) {
      switch (kind) {
        case AddCustomer -> {
          Customer c = new Customer();
          c.id = n[0];
          c.name = "customer-" + n[0];
          c.region = regions[n[1]];
          c.tier = n[2];
          customers[n[0]] = session.insert(c);
        }
        case AddOrder -> {
          Order o = new Order();
          o.id = n[0];
          o.customer = n[1];
          o.product = products[n[2]];
          o.total = n[3];
          o.status = n[4];
          orders[n[0]] = session.insert(o);
        }
        case AddRecall -> session.insert(new Recall(products[n[0]]));
        case AddEmbargo -> session.insert(new Embargo(regions[n[0]], products[n[1]]));
        case AddHold -> holds[n[0]] = session.insert(new Hold(n[0]));
        case RemoveHold -> session.delete(holds[n[0]]);
        case RemoveOrder -> {
          session.delete(orders[n[0]]);
          orders[n[0]] = null;
        }
        case SetStatus -> {
          Order o = (Order) orders[n[0]].getObject();
          if (o.status != n[1]) {
            o.status = n[1];
            session.update(orders[n[0]], o);
          }
        }
        case SetTier -> {
          Customer c = (Customer) customers[n[0]].getObject();
          if (c.tier != n[1]) {
            c.tier = n[1];
            session.update(customers[n[0]], c);
          }
        }
        case Loaded -> loaded = true;
      }
      if (loaded) session.fireAllRules();
    }
  }

  public Peer.Sample run() {
    checksum = 0;
    System.gc();
    Book book = new Book();
    long start = System.nanoTime();
    for (Step step : steps) book.apply(step.kind, step.numbers);
    double seconds = Peer.secondsSince(start);
    book.session.dispose();
    return new Peer.Sample(seconds, Long.toString(checksum));
  }
}
