; The twin of benches/src/bin/puzzle/rules.rs.
(deftemplate phase (slot is) (slot rank))
(deftemplate digit (slot value))
(deftemplate cell (slot id) (slot row) (slot column) (slot block) (slot given))
(deftemplate maybe (slot id) (slot row) (slot column) (slot block) (slot value))
(deftemplate strike (slot id) (slot value))
(deftemplate clue (slot kind) (slot a) (slot b) (slot number))

(defglobal ?*checksum* = 0)
(deffunction note (?kind ?a ?b)
  (bind ?*checksum* (+ ?*checksum* (* ?kind (+ ?a 1) (+ ?b 7)))))

(defrule expand-blank
  (phase (is expand))
  (cell (id ?id) (row ?row) (column ?column) (block ?block) (given 0))
  (digit (value ?value))
  =>
  (assert (maybe (id ?id) (row ?row) (column ?column) (block ?block) (value ?value))))

(defrule expand-given
  (phase (is expand))
  (cell (id ?id) (row ?row) (column ?column) (block ?block) (given ?given&~0))
  =>
  (assert (maybe (id ?id) (row ?row) (column ?column) (block ?block) (value ?given))))

(defrule begin-search
  (declare (salience -10))
  ?phase <- (phase (is expand))
  =>
  (modify ?phase (is search)))

(defrule begin-elimination
  (declare (salience -10))
  ?phase <- (phase (is search))
  (exists (strike))
  =>
  (modify ?phase (is eliminate)))

(defrule try-harder
  (declare (salience -10))
  ?phase <- (phase (is search) (rank ?rank&:(< ?rank 7)))
  (not (strike))
  =>
  (modify ?phase (rank (+ ?rank 1))))

(defrule give-up
  (declare (salience -10))
  ?phase <- (phase (is search) (rank 7))
  (not (strike))
  =>
  (modify ?phase (is report)))

(defrule eliminate
  (phase (is eliminate) (rank ?rank))
  ?strike <- (strike (id ?id) (value ?value))
  ?maybe <- (maybe (id ?id) (value ?value))
  =>
  (retract ?strike)
  (retract ?maybe)
  (note ?rank ?id ?value))

(defrule search-again
  (declare (salience -10))
  ?phase <- (phase (is eliminate))
  (not (strike))
  =>
  (modify ?phase (is search) (rank 1)))

(defrule naked-single-in-row
  (phase (is search) (rank 1))
  (maybe (id ?only) (row ?row) (value ?value))
  (not (maybe (id ?only) (value ~?value)))
  (maybe (id ?id&~?only) (row ?row) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule naked-single-in-column
  (phase (is search) (rank 1))
  (maybe (id ?only) (column ?column) (value ?value))
  (not (maybe (id ?only) (value ~?value)))
  (maybe (id ?id&~?only) (column ?column) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule naked-single-in-block
  (phase (is search) (rank 1))
  (maybe (id ?only) (block ?block) (value ?value))
  (not (maybe (id ?only) (value ~?value)))
  (maybe (id ?id&~?only) (block ?block) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule naked-single-in-clue
  (phase (is search) (rank 1))
  (clue (a ?only) (b ?id))
  (maybe (id ?only) (value ?value))
  (not (maybe (id ?only) (value ~?value)))
  (maybe (id ?id) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule at-most
  (phase (is search) (rank 2))
  (clue (kind most) (a ?id) (number ?number))
  (maybe (id ?id) (value ?value&:(> ?value ?number)))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule at-least
  (phase (is search) (rank 2))
  (clue (kind least) (a ?id) (number ?number))
  (maybe (id ?id) (value ?value&:(< ?value ?number)))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule odd
  (phase (is search) (rank 2))
  (clue (kind odd) (a ?id))
  (maybe (id ?id) (value ?value))
  (test (= (mod ?value 2) 0))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule even
  (phase (is search) (rank 2))
  (clue (kind even) (a ?id))
  (maybe (id ?id) (value ?value))
  (test (= (mod ?value 2) 1))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule less-first
  (phase (is search) (rank 2))
  (clue (kind less) (a ?id) (b ?b))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?b) (value ?value1&:(> ?value1 ?value))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule less-second
  (phase (is search) (rank 2))
  (clue (kind less) (a ?a) (b ?id))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?a) (value ?value1&:(< ?value1 ?value))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule next-first
  (phase (is search) (rank 2))
  (clue (kind next) (a ?id) (b ?b))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?b) (value =(+ ?value 1))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule next-second
  (phase (is search) (rank 2))
  (clue (kind next) (a ?a) (b ?id))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?a) (value ?other&:(= (+ ?other 1) ?value))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule double-first
  (phase (is search) (rank 2))
  (clue (kind double) (a ?id) (b ?b))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?b) (value =(* ?value 2))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule double-second
  (phase (is search) (rank 2))
  (clue (kind double) (a ?a) (b ?id))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?a) (value ?other&:(= (* ?other 2) ?value))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule sum-first
  (phase (is search) (rank 2))
  (clue (kind sum) (a ?id) (b ?b) (number ?number))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?b) (value ?other&:(= (+ ?other ?value) ?number))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule sum-second
  (phase (is search) (rank 2))
  (clue (kind sum) (a ?a) (b ?id) (number ?number))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?a) (value ?other&:(= (+ ?other ?value) ?number))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule product-first
  (phase (is search) (rank 2))
  (clue (kind product) (a ?id) (b ?b) (number ?number))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?b) (value ?other&:(= (* ?other ?value) ?number))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule product-second
  (phase (is search) (rank 2))
  (clue (kind product) (a ?a) (b ?id) (number ?number))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?a) (value ?other&:(= (* ?other ?value) ?number))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule gap-first
  (phase (is search) (rank 2))
  (clue (kind gap) (a ?id) (b ?b) (number ?number))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?b) (value =(+ ?value ?number))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule gap-second
  (phase (is search) (rank 2))
  (clue (kind gap) (a ?a) (b ?id) (number ?number))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?a) (value ?other&:(= (+ ?other ?number) ?value))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule apart-first
  (phase (is search) (rank 2))
  (clue (kind apart) (a ?id) (b ?b) (number ?number))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?b) (value ?other&:(or (>= ?other (+ ?value ?number)) (>= ?value (+ ?other ?number))))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule apart-second
  (phase (is search) (rank 2))
  (clue (kind apart) (a ?a) (b ?id) (number ?number))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?a) (value ?other&:(or (>= ?other (+ ?value ?number)) (>= ?value (+ ?other ?number))))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule parity-first
  (phase (is search) (rank 2))
  (clue (kind parity) (a ?id) (b ?b))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?b) (value ?other&:(= (mod ?other 2) (mod ?value 2)))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule parity-second
  (phase (is search) (rank 2))
  (clue (kind parity) (a ?a) (b ?id))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?a) (value ?other&:(= (mod ?other 2) (mod ?value 2)))))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule hidden-single-in-row
  (phase (is search) (rank 3))
  (maybe (id ?id) (row ?row) (value ?only))
  (not (maybe (id ~?id) (row ?row) (value ?only)))
  (maybe (id ?id) (value ?value&~?only))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule hidden-single-in-column
  (phase (is search) (rank 3))
  (maybe (id ?id) (column ?column) (value ?only))
  (not (maybe (id ~?id) (column ?column) (value ?only)))
  (maybe (id ?id) (value ?value&~?only))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule hidden-single-in-block
  (phase (is search) (rank 3))
  (maybe (id ?id) (block ?block) (value ?only))
  (not (maybe (id ~?id) (block ?block) (value ?only)))
  (maybe (id ?id) (value ?value&~?only))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule block-claims-row
  (phase (is search) (rank 4))
  (maybe (block ?block) (row ?row) (value ?value))
  (not (maybe (block ?block) (row ~?row) (value ?value)))
  (maybe (id ?id) (block ~?block) (row ?row) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule block-claims-column
  (phase (is search) (rank 4))
  (maybe (block ?block) (column ?column) (value ?value))
  (not (maybe (block ?block) (column ~?column) (value ?value)))
  (maybe (id ?id) (block ~?block) (column ?column) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule row-claims-block
  (phase (is search) (rank 4))
  (maybe (row ?row) (block ?block) (value ?value))
  (not (maybe (row ?row) (block ~?block) (value ?value)))
  (maybe (id ?id) (row ~?row) (block ?block) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule column-claims-block
  (phase (is search) (rank 4))
  (maybe (column ?column) (block ?block) (value ?value))
  (not (maybe (column ?column) (block ~?block) (value ?value)))
  (maybe (id ?id) (column ~?column) (block ?block) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule naked-pair-in-row
  (phase (is search) (rank 5))
  (maybe (id ?a) (row ?row) (value ?value))
  (maybe (id ?a) (value ?other&~?value))
  (not (maybe (id ?a) (value ~?value&~?other)))
  (maybe (id ?b&:(> ?b ?a)) (row ?row) (value ?value))
  (not (maybe (id ?b) (value ~?value&~?other)))
  (maybe (id ?id&~?a&~?b) (row ?row) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule naked-pair-in-column
  (phase (is search) (rank 5))
  (maybe (id ?a) (column ?column) (value ?value))
  (maybe (id ?a) (value ?other&~?value))
  (not (maybe (id ?a) (value ~?value&~?other)))
  (maybe (id ?b&:(> ?b ?a)) (column ?column) (value ?value))
  (not (maybe (id ?b) (value ~?value&~?other)))
  (maybe (id ?id&~?a&~?b) (column ?column) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule naked-pair-in-block
  (phase (is search) (rank 5))
  (maybe (id ?a) (block ?block) (value ?value))
  (maybe (id ?a) (value ?other&~?value))
  (not (maybe (id ?a) (value ~?value&~?other)))
  (maybe (id ?b&:(> ?b ?a)) (block ?block) (value ?value))
  (not (maybe (id ?b) (value ~?value&~?other)))
  (maybe (id ?id&~?a&~?b) (block ?block) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule hidden-pair-in-row
  (phase (is search) (rank 6))
  (maybe (id ?id) (row ?row) (value ?x))
  (maybe (id ?b&~?id) (row ?row) (value ?x))
  (not (maybe (id ~?id&~?b) (row ?row) (value ?x)))
  (maybe (id ?id) (value ?y&:(> ?y ?x)))
  (not (maybe (id ~?id&~?b) (row ?row) (value ?y)))
  (maybe (id ?id) (value ?value&~?x&~?y))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule hidden-pair-in-column
  (phase (is search) (rank 6))
  (maybe (id ?id) (column ?column) (value ?x))
  (maybe (id ?b&~?id) (column ?column) (value ?x))
  (not (maybe (id ~?id&~?b) (column ?column) (value ?x)))
  (maybe (id ?id) (value ?y&:(> ?y ?x)))
  (not (maybe (id ~?id&~?b) (column ?column) (value ?y)))
  (maybe (id ?id) (value ?value&~?x&~?y))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule hidden-pair-in-block
  (phase (is search) (rank 6))
  (maybe (id ?id) (block ?block) (value ?x))
  (maybe (id ?b&~?id) (block ?block) (value ?x))
  (not (maybe (id ~?id&~?b) (block ?block) (value ?x)))
  (maybe (id ?id) (value ?y&:(> ?y ?x)))
  (not (maybe (id ~?id&~?b) (block ?block) (value ?y)))
  (maybe (id ?id) (value ?value&~?x&~?y))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule x-wing-of-rows
  (phase (is search) (rank 7))
  (maybe (row ?p) (column ?x) (value ?value))
  (maybe (row ?p) (column ?y&~?x) (value ?value))
  (not (maybe (row ?p) (column ~?x&~?y) (value ?value)))
  (maybe (row ?q&:(> ?q ?p)) (column ?x) (value ?value))
  (not (maybe (row ?q) (column ~?x&~?y) (value ?value)))
  (maybe (id ?id) (row ~?p&~?q) (column ?x) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule x-wing-of-columns
  (phase (is search) (rank 7))
  (maybe (column ?p) (row ?x) (value ?value))
  (maybe (column ?p) (row ?y&~?x) (value ?value))
  (not (maybe (column ?p) (row ~?x&~?y) (value ?value)))
  (maybe (column ?q&:(> ?q ?p)) (row ?x) (value ?value))
  (not (maybe (column ?q) (row ~?x&~?y) (value ?value)))
  (maybe (id ?id) (column ~?p&~?q) (row ?x) (value ?value))
  (not (strike (id ?id) (value ?value)))
  =>
  (assert (strike (id ?id) (value ?value))))

(defrule report-solved
  (phase (is report))
  (maybe (id ?id) (value ?value))
  (not (maybe (id ?id) (value ~?value)))
  =>
  (note 11 ?id ?value))

(defrule report-open
  (phase (is report))
  (maybe (id ?id) (value ?value))
  (exists (maybe (id ?id) (value ?value1&:(> ?value1 ?value))))
  =>
  (note 13 ?id ?value))

(defrule report-empty
  (phase (is report))
  (cell (id ?id))
  (not (maybe (id ?id)))
  =>
  (note 17 ?id 0))

(defrule report-unused-clue
  (phase (is report))
  (clue (a ?a) (b ?b))
  (cell (id ?a) (given ~0))
  (cell (id ?b) (given ~0))
  =>
  (note 19 ?a ?b))
