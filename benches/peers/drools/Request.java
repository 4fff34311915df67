import static org.drools.model.PatternDSL.*;

import java.util.*;
import org.drools.model.Variable;
import org.drools.model.impl.ModelImpl;
import org.drools.modelcompiler.KieBaseBuilder;
import org.kie.api.KieBase;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.KieSessionsPool;

/** The twin of the pricing rules that build.rs writes. */
class Request implements Peer.Workload {
  public record Customer(int tier) {}

  public record Coupon(String code) {}

  public record Excluded(int category) {}

  public record Item(int category, int quantity, int price) {}

  static final Peer.Field<Customer, Integer> TIER = new Peer.Field<>(0, Integer.class, c -> c.tier);
  static final Peer.Field<Coupon, String> CODE = new Peer.Field<>(0, String.class, c -> c.code);
  static final Peer.Field<Excluded, Integer> BARRED = new Peer.Field<>(0, Integer.class, e -> e.category);
  static final Peer.Field<Item, Integer> CATEGORY = new Peer.Field<>(0, Integer.class, i -> i.category);

  final List<List<Object>> baskets = new ArrayList<>();
  final KieBase base = build();
  final KieSessionsPool pool = base.newKieSessionsPool(1);
  long discounts;

  Request(List<String[]> rows) {
    for (String[] cells : rows) {
      int[] n = Arrays.stream(cells).skip(3).mapToInt(Integer::parseInt).toArray();
      List<Object> facts = new ArrayList<>();
      facts.add(new Customer(Integer.parseInt(cells[0])));
      facts.addAll(List.of(new Coupon(cells[1]), new Coupon(cells[2])));
      facts.addAll(List.of(new Excluded(n[0]), new Excluded(n[1])));
      for (int at = 2; at < n.length; at += 3) facts.add(new Item(n[at], n[at + 1], n[at + 2]));
      baskets.add(facts);
    }
  }

  KieBase build() {
    Variable<Customer> customer = declarationOf(Customer.class, "customer");
    Variable<Coupon> coupon = declarationOf(Coupon.class, "coupon");
    Variable<Excluded> excluded = declarationOf(Excluded.class, "excluded");
    Variable<Item> item = declarationOf(Item.class, "item");
    Variable<Item> other = declarationOf(Item.class, "other");
    ModelImpl model = new ModelImpl();
    for (int category = 0; category < 50; category++) {
      int bulk = 2 + category % 4, percent = 2 + category % 5, floor = 10 * category;
      model.addRule(rule("bulk" + category).build(
          Peer.is(pattern(item), CATEGORY, category).expr("bulk" + bulk, i -> i.quantity >= bulk),
          on(item).execute(i -> discounts += i.quantity * i.price * percent)));
      model.addRule(rule("member" + category).build(
          Peer.is(pattern(customer), TIER, category % 3),
          Peer.is(pattern(item), CATEGORY, category).expr("floor" + floor, i -> i.price > floor),
          on(item).execute(i -> discounts += i.price * 5)));
      model.addRule(rule("bundle" + category).build(
          Peer.is(pattern(item), CATEGORY, category),
          Peer.is(pattern(other), CATEGORY, (category + 7) % 50)
              .expr("cheaper", item, (o, i) -> o.price < i.price),
          on(item).execute(i -> discounts += i.price * 3)));
      model.addRule(rule("coupon" + category).build(
          Peer.is(pattern(coupon), CODE, "SAVE" + category % 10),
          Peer.is(pattern(item), CATEGORY, category),
          not(Peer.is(pattern(excluded), BARRED, category)),
          on(item).execute(i -> discounts += i.price * 10)));
    }
    return KieBaseBuilder.createKieBaseFromModel(model);
  }

  public Peer.Sample run() {
    discounts = 0;
    long start = System.nanoTime();
    for (List<Object> facts : baskets) {
      KieSession session = pool.newKieSession();
      facts.forEach(session::insert);
      session.fireAllRules();
      session.dispose();
    }
    return new Peer.Sample(Peer.secondsSince(start), Long.toString(discounts));
  }
}
