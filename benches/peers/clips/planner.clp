; The twin of benches/src/bin/planner/rules.rs.
(deftemplate robot (slot at) (slot holding) (slot charge))
(deftemplate thing (slot name) (slot at) (slot on))
(deftemplate locker (slot at) (slot holds) (slot key))
(deftemplate door (slot room) (slot switch) (slot open))
(deftemplate order (slot rank) (slot what) (slot place))
(deftemplate goal (slot level) (slot parent) (slot to) (slot what) (slot place))

(defglobal ?*checksum* = 0)
(deffunction note (?kind ?a ?b)
  (bind ?*checksum* (mod (+ (* ?*checksum* 31) (* ?kind 400) (* ?a 20) ?b) 1000003)))

(defrule take-order
  ?order <- (order (rank ?rank) (what ?what) (place ?place))
  (not (order (rank ?rank1&:(< ?rank1 ?rank))))
  (not (goal))
  =>
  (retract ?order)
  (assert (goal (level 1) (parent 0) (to deliver) (what ?what) (place ?place))))

(defrule delivered
  ?goal <- (goal (level ?level) (to deliver) (what ?what) (place ?place))
  (not (goal (parent ?level)))
  (thing (name ?what) (at ?place))
  =>
  (retract ?goal)
  (note 1 ?what ?place))

(defrule fetch-to-deliver
  (goal (level ?level) (to deliver) (what ?what) (place ?place))
  (not (goal (parent ?level)))
  (thing (name ?what) (at ~?place))
  (robot (holding ~?what))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to hold) (what ?what) (place 0))))

(defrule walk-to-deliver
  (goal (level ?level) (to deliver) (what ?what) (place ?place))
  (not (goal (parent ?level)))
  (robot (holding ?what) (at ~?place))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to walk) (what 0) (place ?place))))

(defrule drop-to-deliver
  (goal (level ?level) (to deliver) (what ?what) (place ?place))
  (not (goal (parent ?level)))
  (robot (holding ?what) (at ?place))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to drop) (what 0) (place 0))))

(defrule held
  ?goal <- (goal (level ?level) (to hold) (what ?what))
  (not (goal (parent ?level)))
  (robot (holding ?what))
  =>
  (retract ?goal))

(defrule unlock-to-hold
  (goal (level ?level) (to hold) (what ?what))
  (not (goal (parent ?level)))
  (locker (holds ?what))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to unlock) (what ?what) (place 0))))

(defrule clear-to-hold
  (goal (level ?level) (to hold) (what ?what))
  (not (goal (parent ?level)))
  (thing (name ?top) (on ?what))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to shift) (what ?top) (place 0))))

(defrule walk-to-hold
  (goal (level ?level) (to hold) (what ?what))
  (not (goal (parent ?level)))
  (thing (name ?what) (at ?at&~0))
  (not (thing (on ?what)))
  (robot (at ~?at))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to walk) (what 0) (place ?at))))

(defrule drop-to-hold
  (goal (level ?level) (to hold) (what ?what))
  (not (goal (parent ?level)))
  (thing (name ?what) (at ?at))
  (not (thing (on ?what)))
  (robot (at ?at) (holding ~0))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to drop) (what 0) (place 0))))

(defrule grab
  (goal (level ?level) (to hold) (what ?what))
  (not (goal (parent ?level)))
  ?thing <- (thing (name ?what) (at ?at))
  (not (thing (on ?what)))
  ?robot <- (robot (at ?at) (holding 0))
  =>
  (modify ?thing (at 0) (on 0))
  (modify ?robot (holding ?what))
  (note 2 ?what ?at))

(defrule shifted
  ?goal <- (goal (level ?level) (to shift) (what ?what))
  (not (goal (parent ?level)))
  (thing (name ?what) (on 0) (at ~0))
  =>
  (retract ?goal))

(defrule hold-to-shift
  (goal (level ?level) (to shift) (what ?what))
  (not (goal (parent ?level)))
  (thing (name ?what) (on ~0))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to hold) (what ?what) (place 0))))

(defrule drop-to-shift
  (goal (level ?level) (to shift) (what ?what))
  (not (goal (parent ?level)))
  (robot (holding ?what))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to drop) (what 0) (place 0))))

(defrule fetch-key
  (goal (level ?level) (to unlock) (what ?what))
  (not (goal (parent ?level)))
  (locker (holds ?what) (key ?key))
  (robot (holding ~?key))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to hold) (what ?key) (place 0))))

(defrule walk-to-unlock
  (goal (level ?level) (to unlock) (what ?what))
  (not (goal (parent ?level)))
  (locker (holds ?what) (key ?key) (at ?at))
  (robot (holding ?key) (at ~?at))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to walk) (what 0) (place ?at))))

(defrule unlock
  ?goal <- (goal (level ?level) (to unlock) (what ?what))
  (not (goal (parent ?level)))
  ?locker <- (locker (holds ?what) (key ?key) (at ?at))
  (robot (holding ?key) (at ?at))
  ?thing <- (thing (name ?what))
  =>
  (retract ?goal)
  (retract ?locker)
  (modify ?thing (at ?at))
  (note 3 ?what ?key))

(defrule open-to-walk
  (goal (level ?level) (to walk) (place ?place))
  (not (goal (parent ?level)))
  (door (room ?place) (open FALSE))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to open) (what 0) (place ?place))))

(defrule recharge-to-walk
  (goal (level ?level) (to walk) (place ?place))
  (not (goal (parent ?level)))
  (not (door (room ?place) (open FALSE)))
  (robot (charge ?charge1&:(< ?charge1 10)))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to recharge) (what 0) (place 0))))

(defrule walk
  ?goal <- (goal (level ?level) (to walk) (place ?place))
  (not (goal (parent ?level)))
  (not (door (room ?place) (open FALSE)))
  ?robot <- (robot (at ?at) (charge ?charge&:(>= ?charge 10)))
  =>
  (retract ?goal)
  (modify ?robot (at ?place) (charge (- ?charge 10)))
  (note 4 ?at ?place))

(defrule walk-to-switch
  (goal (level ?level) (to open) (place ?place))
  (not (goal (parent ?level)))
  (door (room ?place) (switch ?switch))
  (robot (at ~?switch))
  =>
  (assert (goal (level (+ ?level 1)) (parent ?level) (to walk) (what 0) (place ?switch))))

(defrule open
  ?goal <- (goal (level ?level) (to open) (place ?place))
  (not (goal (parent ?level)))
  ?door <- (door (room ?place) (switch ?switch))
  (robot (at ?switch))
  =>
  (retract ?goal)
  (modify ?door (open TRUE))
  (note 5 ?place ?switch))

(defrule recharge
  ?goal <- (goal (level ?level) (to recharge))
  (not (goal (parent ?level)))
  ?robot <- (robot (at ?at))
  =>
  (retract ?goal)
  (modify ?robot (charge 60))
  (note 6 ?at ?level))

(defrule put-down
  ?goal <- (goal (level ?level) (to drop))
  (not (goal (parent ?level)))
  ?robot <- (robot (at ?at) (holding ?holding))
  ?thing <- (thing (name ?holding))
  =>
  (retract ?goal)
  (modify ?robot (holding 0))
  (modify ?thing (at ?at))
  (note 7 ?holding ?at))
