import static ai.timefold.solver.core.api.score.stream.ConstraintCollectors.count;
import static ai.timefold.solver.core.api.score.stream.Joiners.equal;

import ai.timefold.solver.core.api.domain.entity.PlanningEntity;
import ai.timefold.solver.core.api.domain.lookup.PlanningId;
import ai.timefold.solver.core.api.domain.solution.PlanningEntityCollectionProperty;
import ai.timefold.solver.core.api.domain.solution.PlanningScore;
import ai.timefold.solver.core.api.domain.solution.PlanningSolution;
import ai.timefold.solver.core.api.domain.valuerange.ValueRangeProvider;
import ai.timefold.solver.core.api.domain.variable.PlanningVariable;
import ai.timefold.solver.core.api.score.buildin.simple.SimpleScore;
import ai.timefold.solver.core.api.score.stream.Constraint;
import ai.timefold.solver.core.api.score.stream.ConstraintFactory;
import ai.timefold.solver.core.config.solver.EnvironmentMode;
import ai.timefold.solver.core.impl.domain.solution.descriptor.SolutionDescriptor;
import ai.timefold.solver.core.impl.score.constraint.ConstraintMatchPolicy;
import ai.timefold.solver.core.impl.score.director.stream.BavetConstraintStreamScoreDirectorFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * The twin of `score` in Timefold's Bavet. It drives the session itself, and prints the best time once the JIT is warm.
 *
 * <p>usage: Score WORKLOAD INPUT, where INPUT is the output of the workload's program with `--side input`
 */
public class Score {
  @PlanningEntity
  public static class Lesson {
    @PlanningId public Integer id;
    @PlanningVariable public Integer room;
    public int teacher, schoolClass, day, hour;

    Lesson set(int[] row) {
      id = row[0];
      teacher = row[1];
      schoolClass = row[2];
      day = row[3];
      hour = row[4];
      room = row[5];
      return this;
    }
  }

  @PlanningSolution
  public static class Timetable {
    @PlanningEntityCollectionProperty public List<Lesson> lessons = new ArrayList<>();
    @ValueRangeProvider public List<Integer> rooms = List.of();
    @PlanningScore public SimpleScore score;
  }

  /** One number for a key costs Bavet less than a joiner for each field. */
  static Constraint clashes(ConstraintFactory factory, String name, int weight, Function<Lesson, Integer> field) {
    Function<Lesson, Integer> key = lesson -> (field.apply(lesson) * 8 + lesson.day) * 8 + lesson.hour;
    return factory.forEachUniquePair(Lesson.class, equal(key)).penalize(SimpleScore.of(weight)).asConstraint(name);
  }

  static Constraint[] constraints(ConstraintFactory factory) {
    return new Constraint[] {
      clashes(factory, "rooms", 10, lesson -> lesson.room),
      clashes(factory, "teachers", 10, lesson -> lesson.teacher),
      clashes(factory, "classes", 5, lesson -> lesson.schoolClass),
      factory.forEach(Lesson.class).groupBy(lesson -> lesson.teacher * 8 + lesson.day, count())
          .penalize(SimpleScore.ONE, (key, lessons) -> lessons * lessons).asConstraint("load"),
      factory.forEach(Lesson.class).filter(lesson -> lesson.hour == 7).penalize(SimpleScore.ONE).asConstraint("late"),
    };
  }

  public static void main(String[] arguments) throws Exception {
    List<int[]> rows = Files.readAllLines(Path.of(arguments[1])).stream()
        .map(line -> Arrays.stream(line.split(",")).mapToInt(Integer::parseInt).toArray()).toList();
    var descriptor = SolutionDescriptor.buildSolutionDescriptor(Timetable.class, Lesson.class);
    var factory = new BavetConstraintStreamScoreDirectorFactory<Timetable, SimpleScore>(
        descriptor, Score::constraints, EnvironmentMode.NO_ASSERT);
    long best = Long.MAX_VALUE, checksum = 0, begun = System.nanoTime();
    for (int runs = 0; runs < 3 || System.nanoTime() - begun < 5e9; runs++) {
      Timetable timetable = new Timetable();
      List<Lesson> lessons = timetable.lessons;
      while (rows.get(lessons.size())[0] == lessons.size()) lessons.add(new Lesson().set(rows.get(lessons.size())));
      var session = factory.newSession(timetable, ConstraintMatchPolicy.DISABLED, false);
      long start = System.nanoTime();
      checksum = 0;
      lessons.forEach(session::insert);
      for (int[] move : rows.subList(lessons.size(), rows.size())) {
        Lesson lesson = lessons.get(move[0]);
        session.update(lesson.set(move));
        checksum -= session.calculateScore().score();
        session.update(lesson.set(rows.get(move[0])));
      }
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.println("{\"seconds\": " + best / 1e9 + ", \"result\": " + checksum + "}");
  }
}
