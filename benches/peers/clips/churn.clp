; The twin of src/bin/churn/rules.rs. Ids are symbols and the checksum is a float, because CLIPS keeps
; all integers in one small hash table and slows down badly when there are many.
(deftemplate customer (slot id) (slot name) (slot region) (slot tier))
(deftemplate order (slot id) (slot customer) (slot product) (slot total) (slot status))
(deftemplate hold (slot customer))
(deftemplate recall (slot product))
(deftemplate embargo (slot region) (slot product))
(defglobal ?*checksum* = 0.0)

; A join is the only indexed way to find a fact by its key, so a change to one is a request.
(deftemplate remove-order (slot id))
(deftemplate remove-hold (slot customer))
(deftemplate set-status (slot id) (slot to))
(deftemplate set-tier (slot id) (slot to))

(defrule remove-order
  ?request <- (remove-order (id ?id))
  ?order <- (order (id ?id))
  => (retract ?request ?order))

(defrule remove-hold
  ?request <- (remove-hold (customer ?customer))
  ?hold <- (hold (customer ?customer))
  => (retract ?request ?hold))

(defrule set-status
  ?request <- (set-status (id ?id) (to ?status))
  ?order <- (order (id ?id))
  => (retract ?request) (modify ?order (status ?status)))

(defrule set-tier
  ?request <- (set-tier (id ?id) (to ?tier))
  ?customer <- (customer (id ?id))
  => (retract ?request) (modify ?customer (tier ?tier)))

(defrule large-first-order
  (order (status new) (customer ?customer) (total ?total&:(> ?total 900)))
  (customer (id ?customer) (tier basic))
  => (bind ?*checksum* (+ ?*checksum* (* 1.0 ?total))))

(defrule priority-lane
  (order (status new) (customer ?customer) (total ?total))
  (customer (id ?customer) (tier gold))
  (not (hold (customer ?customer)))
  => (bind ?*checksum* (+ ?*checksum* (* 2.0 ?total))))

(defrule free-shipping
  (order (status new) (customer ?customer) (total ?total&:(> ?total 500)))
  (customer (id ?customer) (tier silver))
  (not (hold (customer ?customer)))
  => (bind ?*checksum* (+ ?*checksum* (* 3.0 ?total))))

(defrule ordered-on-hold
  (order (status new) (customer ?customer) (total ?total))
  (hold (customer ?customer))
  => (bind ?*checksum* (+ ?*checksum* (* 4.0 ?total))))

(defrule ordered-recalled
  (order (status new) (product ?product) (total ?total))
  (recall (product ?product))
  => (bind ?*checksum* (+ ?*checksum* (* 5.0 ?total))))

(defrule embargoed
  (order (status new) (customer ?customer) (product ?product) (total ?total))
  (customer (id ?customer) (tier ~gold) (region ?region))
  (embargo (region ?region) (product ?product))
  => (bind ?*checksum* (+ ?*checksum* (* 6.0 ?total))))

(defrule offer-upgrade
  (order (status paid) (customer ?customer) (total ?total&:(> ?total 800)))
  (customer (id ?customer) (tier basic))
  (not (hold (customer ?customer)))
  => (bind ?*checksum* (+ ?*checksum* (* 7.0 ?total))))

(defrule paid-on-hold
  (order (status paid) (customer ?customer) (total ?total))
  (hold (customer ?customer))
  => (bind ?*checksum* (+ ?*checksum* (* 8.0 ?total))))

(defrule refund-recalled
  (order (status paid) (product ?product) (total ?total))
  (recall (product ?product))
  => (bind ?*checksum* (+ ?*checksum* (* 9.0 ?total))))

(defrule small-parcel
  (order (status paid) (customer ?customer) (total ?total&:(< ?total 100)))
  (customer (id ?customer) (tier silver))
  => (bind ?*checksum* (+ ?*checksum* (* 10.0 ?total))))

(defrule clear-for-export
  (order (status paid) (customer ?customer) (product ?product) (total ?total))
  (customer (id ?customer) (tier silver) (region ?region))
  (not (embargo (region ?region) (product ?product)))
  => (bind ?*checksum* (+ ?*checksum* (* 11.0 ?total))))

(defrule insure
  (order (status shipped) (customer ?customer) (total ?total&:(> ?total 700)))
  (customer (id ?customer) (tier gold))
  => (bind ?*checksum* (+ ?*checksum* (* 12.0 ?total))))

(defrule warn-of-recall
  (order (status shipped) (customer ?customer) (product ?product) (total ?total))
  (recall (product ?product))
  (not (hold (customer ?customer)))
  => (bind ?*checksum* (+ ?*checksum* (* 13.0 ?total))))

(defrule intercept
  (order (status shipped) (customer ?customer) (total ?total))
  (customer (id ?customer) (tier basic))
  (hold (customer ?customer))
  => (bind ?*checksum* (+ ?*checksum* (* 14.0 ?total))))

(defrule inspect-return
  (order (status returned) (customer ?customer) (total ?total&:(> ?total 500)))
  (customer (id ?customer) (tier basic))
  (not (hold (customer ?customer)))
  => (bind ?*checksum* (+ ?*checksum* (* 15.0 ?total))))

(defrule send-replacement
  (order (status returned) (customer ?customer) (product ?product) (total ?total))
  (customer (id ?customer) (tier gold))
  (not (recall (product ?product)))
  => (bind ?*checksum* (+ ?*checksum* (* 16.0 ?total))))

(defrule withhold-refund
  (order (status returned) (customer ?customer) (total ?total&:(> ?total 300)))
  (hold (customer ?customer))
  => (bind ?*checksum* (+ ?*checksum* (* 17.0 ?total))))

(defrule win-back
  (customer (id ?customer) (tier gold))
  (not (order (status new) (customer ?customer)))
  => (bind ?*checksum* (+ ?*checksum* 18.0)))

(defrule review-hold
  (customer (id ?customer) (tier silver))
  (hold (customer ?customer))
  (not (order (status returned) (customer ?customer)))
  => (bind ?*checksum* (+ ?*checksum* 19.0)))

(defrule ship-at-once
  (declare (salience -10))
  ?order <- (order (status paid) (customer ?customer) (total ?total))
  (customer (id ?customer) (tier gold))
  (not (hold (customer ?customer)))
  => (bind ?*checksum* (+ ?*checksum* (* 20.0 ?total)))
     (modify ?order (status shipped)))
