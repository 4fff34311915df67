; The twin of benches/src/bin/configurator/rules.rs.
(deftemplate phase (slot is))
(deftemplate then (slot done) (slot next))
(deftemplate part (slot sku) (slot kind) (slot slots) (slot watts) (slot price))
(deftemplate standard (slot kind) (slot sku))
(deftemplate replaced (slot sku) (slot by))
(deftemplate requires (slot sku) (slot needs))
(deftemplate clash (slot keep) (slot drop))
(deftemplate supply (slot watts) (slot price))
(deftemplate machine (slot id) (slot site) (slot watts) (slot price) (slot supply) (slot rack))
(deftemplate line (slot machine) (slot sku) (slot state) (slot kind) (slot slots))
(deftemplate chassis (slot machine) (slot number) (slot free))
(deftemplate rack (slot site) (slot number) (slot spare))

(defglobal ?*checksum* = 0)
(deffunction note (?kind ?a ?b)
  (bind ?*checksum* (+ ?*checksum* (* ?kind (+ ?a 1) (+ ?b 7)))))

(defrule next-phase
  (declare (salience -10))
  ?phase <- (phase (is ?done))
  (then (done ?done) (next ?next))
  =>
  (modify ?phase (is ?next)))

(defrule replace-old-part
  (phase (is update))
  ?line <- (line (sku ?sku))
  (replaced (sku ?sku) (by ?by))
  =>
  (modify ?line (sku ?by))
  (note 1 ?sku ?by))

(defrule look-part-up
  (declare (salience 10))
  (phase (is complete))
  ?line <- (line (sku ?sku) (state asked))
  (part (sku ?sku) (kind ?kind) (slots ?slots))
  =>
  (modify ?line (state known) (kind ?kind) (slots ?slots)))

(defrule add-required-part
  (declare (salience 5))
  (phase (is complete))
  (line (machine ?machine) (sku ?sku) (state known))
  (requires (sku ?sku) (needs ?needs))
  (not (line (machine ?machine) (sku ?needs)))
  =>
  (assert (line (machine ?machine) (sku ?needs) (state asked) (kind card) (slots 0)))
  (note 2 ?machine ?needs))

(defrule add-standard-part
  (phase (is complete))
  (machine (id ?machine))
  (standard (kind ?kind) (sku ?sku))
  (not (line (machine ?machine) (kind ?kind)))
  =>
  (assert (line (machine ?machine) (sku ?sku) (state asked) (kind card) (slots 0)))
  (note 3 ?machine ?sku))

(defrule refuse-clash
  (phase (is check))
  (line (machine ?machine) (sku ?keep))
  (clash (keep ?keep) (drop ?drop))
  ?line <- (line (machine ?machine) (sku ?drop) (state known))
  =>
  (modify ?line (state refused)))

(defrule refuse-third-processor
  (phase (is check))
  (line (machine ?machine) (kind processor) (sku ?first))
  (line (machine ?machine) (kind processor) (sku ?second&:(> ?second ?first)))
  ?line <- (line (machine ?machine) (kind processor) (sku ?sku1&:(> ?sku1 ?second)) (state known))
  =>
  (modify ?line (state refused)))

(defrule remove-refused
  (phase (is remove))
  ?line <- (line (machine ?machine) (sku ?sku) (state refused))
  =>
  (retract ?line)
  (note 4 ?machine ?sku))

(defrule first-chassis
  (phase (is place))
  (machine (id ?machine))
  (not (chassis (machine ?machine)))
  =>
  (assert (chassis (machine ?machine) (number 1) (free 8))))

(defrule place-largest
  (phase (is place))
  ?line <- (line (machine ?machine) (sku ?sku) (state known) (slots ?slots))
  (not (line (machine ?machine) (state known) (slots ?slots1&:(> ?slots1 ?slots))))
  (not (line (machine ?machine) (state known) (slots ?slots) (sku ?sku2&:(< ?sku2 ?sku))))
  ?chassis <- (chassis (machine ?machine) (number ?number) (free ?free&:(>= ?free ?slots)))
  (not (chassis (machine ?machine) (number ?number3&:(< ?number3 ?number)) (free ?free4&:(>= ?free4 ?slots))))
  =>
  (modify ?line (state placed))
  (modify ?chassis (free (- ?free ?slots)))
  (note 5 ?sku ?number))

(defrule another-chassis
  (phase (is place))
  (line (machine ?machine) (sku ?sku) (state known) (slots ?slots))
  (not (line (machine ?machine) (state known) (slots ?slots1&:(> ?slots1 ?slots))))
  (not (line (machine ?machine) (state known) (slots ?slots) (sku ?sku2&:(< ?sku2 ?sku))))
  (not (chassis (machine ?machine) (free ?free3&:(>= ?free3 ?slots))))
  (chassis (machine ?machine) (number ?number))
  (not (chassis (machine ?machine) (number ?number4&:(> ?number4 ?number))))
  =>
  (assert (chassis (machine ?machine) (number (+ ?number 1)) (free 8))))

(defrule count-line
  (phase (is total))
  ?line <- (line (machine ?machine) (sku ?sku) (state placed))
  (part (sku ?sku) (watts ?more) (price ?cost))
  ?this <- (machine (id ?machine) (watts ?watts) (price ?price))
  =>
  (modify ?line (state counted))
  (modify ?this (watts (+ ?watts ?more)) (price (+ ?price ?cost))))

(defrule count-chassis
  (phase (is total))
  ?chassis <- (chassis (machine ?machine))
  ?this <- (machine (id ?machine) (watts ?watts) (price ?price))
  =>
  (retract ?chassis)
  (modify ?this (watts (+ ?watts 30)) (price (+ ?price 250))))

(defrule smallest-supply
  (phase (is power))
  ?this <- (machine (watts ?watts) (price ?price) (supply 0))
  (supply (watts ?size&:(>= ?size ?watts)) (price ?cost))
  (not (supply (watts ?watts1&:(>= ?watts1 ?watts)&:(< ?watts1 ?size))))
  =>
  (modify ?this (supply ?size) (price (+ ?price ?cost))))

(defrule no-supply-fits
  (phase (is power))
  ?this <- (machine (id ?id) (watts ?watts) (supply 0))
  (not (supply (watts ?watts1&:(>= ?watts1 ?watts))))
  =>
  (retract ?this)
  (note 6 ?id ?watts))

(defrule first-rack
  (phase (is mount))
  (machine (site ?site))
  (not (rack (site ?site)))
  =>
  (assert (rack (site ?site) (number 1) (spare 5000))))

(defrule mount-next
  (phase (is mount))
  ?this <- (machine (id ?id) (site ?site) (rack 0) (supply ?supply))
  (not (machine (site ?site) (rack 0) (id ?id1&:(< ?id1 ?id))))
  ?rack <- (rack (site ?site) (number ?number) (spare ?spare&:(>= ?spare ?supply)))
  (not (rack (site ?site) (number ?number2&:(< ?number2 ?number)) (spare ?spare3&:(>= ?spare3 ?supply))))
  =>
  (modify ?this (rack ?number))
  (modify ?rack (spare (- ?spare ?supply))))

(defrule another-rack
  (phase (is mount))
  (machine (id ?id) (site ?site) (rack 0) (supply ?supply))
  (not (machine (site ?site) (rack 0) (id ?id1&:(< ?id1 ?id))))
  (not (rack (site ?site) (spare ?spare2&:(>= ?spare2 ?supply))))
  (rack (site ?site) (number ?number))
  (not (rack (site ?site) (number ?number3&:(> ?number3 ?number))))
  =>
  (assert (rack (site ?site) (number (+ ?number 1)) (spare 5000))))

(defrule quote-machine
  (phase (is quote))
  (machine (rack ?rack) (price ?price))
  =>
  (note 7 ?rack ?price))

(defrule discount-storage
  (phase (is quote))
  (machine (id ?machine) (price ?price&:(> ?price 4000)))
  (exists (line (machine ?machine) (kind disk) (slots 4)))
  =>
  (note 8 ?machine (div ?price 20)))

(defrule quote-rack
  (phase (is quote))
  (rack (site ?site) (spare ?spare))
  =>
  (note 9 ?site ?spare))
