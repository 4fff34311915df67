//! Where each word lies in the blocks of the arena.
//!
//! A token is a serial if it needs one, a header, links to its parents, its node's own data, its row, and then one port for each
//! node that consumes it. Consumers keep all that they know about a token in its port, so deleting a
//! token needs no lookup and runs no user code.

/// The addresses of the lists of free blocks that are no node's. Each other word is placed by linking.
pub(crate) mod class {
    pub const SPARE: u32 = 1;
    pub const EDIT: u32 = 2;
    pub const END: u32 = 3;
}

/// The header of every token.
pub(crate) mod token {
    /// The first link of the list of children.
    pub const CHILD: u32 = 0;
    pub const NODE: u32 = 1;
    pub const HEADER: u32 = 2;
    /// How many words before the header hold its serial, if it has one: the order of creation, or a fact's birth.
    pub const SERIAL_BEFORE: u32 = 2;
    /// The first link begins with the node, in place of the way back to the token.
    pub const LINKS: u32 = NODE;
    /// Where the data of a token with one parent begins.
    pub const DATA: u32 = LINKS + super::link::SIZE;
    /// Two words of a source's token: the stamp, where the rule set looks at stamps.
    pub const STAMP: u32 = DATA;
}

/// A token's place among the children of one parent.
pub(crate) mod link {
    /// The offset of the token from the link, which is negative. The first link has the node here.
    pub const OWNER: u32 = 0;
    pub const NEXT: u32 = 1;
    /// The word that points at this link.
    pub const BACK: u32 = 2;
    pub const SIZE: u32 = 3;
}

/// A consumer's part of a token. It begins with a cell for a list or a tree.
pub(crate) mod port {
    /// The consumer, its progress, and whether the cell is in a list or a tree.
    pub const TAG: u32 = 2;
    pub const LISTED: u32 = 3;
    pub const SORTED: u32 = 5;
    /// Two words of a listed join port: entries older than this serial were joined already.
    pub const SEEN: u32 = 3;
    /// The token that a `not`, `exists`, timer or join for the first entry made.
    pub const OUTPUT: u32 = SORTED;
    /// Whether no row that admits more entries by its first bound does so by its second.
    pub const REACHES_FURTHEST: u32 = OUTPUT + 1;
    /// Two words of a timer's port.
    pub const DEADLINE: u32 = OUTPUT + 1;
    /// Two words of an index's port: the list of join ports that this entry decides.
    pub const DECIDES: u32 = SORTED;
    /// The token that an `Attach` node made.
    pub const ATTACHED: u32 = LISTED;
    /// Whether an index's entry has the same key as the one before it.
    pub const SAME_AS_PREVIOUS: u32 = 3;
    /// The group of an `Enrol` port, or the reduction of a `Member` port.
    pub const OWNER: u32 = SORTED;
    /// A member's contribution, plus one.
    pub const ITEM: u32 = OWNER + 1;
    /// The order of a match, most significant number first.
    pub const KEY: u32 = SORTED;
}

/// The data of the token that joins a row with its first entry.
pub(crate) mod choice {
    /// The row's port.
    pub const PORT: u32 = super::token::LINKS + 2 * super::link::SIZE;
    pub const END: u32 = PORT + 1;
}

/// The port of a `Reduce`.
pub(crate) mod reduction {
    pub const MEMBERS: u32 = super::port::LISTED;
    pub const COUNT: u32 = MEMBERS + super::tree::SIZE;
    /// Whether it has a result.
    pub const HOLDS: u32 = COUNT + 1;
    /// Two words: the list of the ports of the rows that have seen that result.
    pub const ROWS: u32 = HOLDS + 1;
    /// The state of the fold, plus one.
    pub const STATE: u32 = ROWS + 2;
    /// Two words: the count, the best member's serial or the value's version that the result stands for.
    pub const SHOWN: u32 = STATE + 1;
    /// Two words: the cycle in which the value last changed.
    pub const CHANGED: u32 = SHOWN + 2;
    pub const RERANKED: u32 = CHANGED + 2;
    pub const SIZE: u32 = RERANKED + 1;
}

/// The data of a group's token.
pub(crate) mod group {
    /// A port on its own node, listed while its members have changed.
    pub const PORT: u32 = super::token::DATA;
    pub const MEMBERS: u32 = PORT + super::port::LISTED;
    pub const SCOPE: u32 = MEMBERS + super::tree::SIZE;
    pub const KEY: u32 = SCOPE + 1;
    pub const HASH: u32 = KEY + 1;
    /// Two words: the serial of the first member when the group last took its turn.
    pub const FIRST: u32 = HASH + 1;
    /// Two words: the cycle in which it last became new.
    pub const RENEWED: u32 = FIRST + 2;
    /// A bit for each branch that has lost a member since its last turn.
    pub const LEFT: u32 = RENEWED + 2;
    /// Where the group of a demand ends. The others have the rest, from their first turn on, in pairs of words.
    pub const DEMAND_END: u32 = LEFT + 1;
    /// What stands for its key in any engine.
    pub const DIGEST: u32 = DEMAND_END;
    /// What its key has in common with equal ones.
    pub const KEY_HASH: u32 = DIGEST + 2;
    /// What tells its first member's key from equal ones, or 0 if nothing can.
    pub const FORM: u32 = KEY_HASH + 2;
    /// What stands for it whichever branches its owners took, or 0 if they have none.
    pub const ANCHOR: u32 = FORM + 2;
    pub const END: u32 = ANCHOR + 2;
}

/// The row of a mark.
pub(crate) mod mark {
    pub const HASH: u32 = 0;
    /// The number of the view in which it is compared with names.
    pub const VIEW: u32 = 1;
    /// Two words: the stamp after which a change of its facts ends it, unless its rule is `#[once]`.
    pub const SINCE: u32 = 2;
    pub const NAME: u32 = 4;
}

/// The token that stands for a fact.
pub(crate) mod fact {
    /// Two words: its cell in the list of its type's facts, oldest first.
    pub const AGE: u32 = super::token::HEADER;
    pub const SLOT: u32 = AGE + 2;
    pub const ORIGIN: u32 = SLOT + 1;
    /// The rule whose action inserted it, plus one.
    pub const AUTHOR: u32 = ORIGIN + 1;
    /// The rule whose action last changed it, plus one.
    pub const EDITOR: u32 = AUTHOR + 1;
    /// A port on an `Announce` node, listed until the sources have heard all of the fact.
    pub const NEWS: u32 = EDITOR + 1;
    /// The newest of its edits.
    pub const EDITS: u32 = NEWS + super::port::LISTED;
    /// The first link of its `#[once]` marks. They are kept apart from its children, which each change looks at.
    pub const MARKS: u32 = EDITS + 1;
    pub const STATED_END: u32 = MARKS + 1;
    // Only facts of a type that rules infer have the rest.
    pub const FLAGS: u32 = STATED_END;
    pub const SPARES: u32 = FLAGS + 1;
    /// A port on a `Repair` or `Publish` node, listed while the fact has no support.
    pub const PORT: u32 = SPARES + 1;
    pub const SUPPORT: u32 = PORT + super::port::LISTED;
    /// Two words: every token that follows from the fact has a greater serial.
    pub const RANK: u32 = SUPPORT + 1;
    pub const END: u32 = RANK + 2;
}

/// The bits in the flags of a fact that rules infer.
pub(crate) mod flag {
    pub const IS_STATED: u32 = 1;
    /// Retracted, with no derivation in sight. It stays only in case the cycle brings it back.
    pub const HIDDEN: u32 = 2;
    /// Taken out of the `infer` rules' sources.
    pub const WITHDRAWN: u32 = 4;
    /// Withdrawn before any source heard of it.
    pub const UNHEARD: u32 = 8;
}

/// A change to a fact that waits to be announced, or is kept to tell when its fields last changed.
pub(crate) mod edit {
    pub const OLDER: u32 = 0;
    pub const STAMP: u32 = 1;
    /// Four words: its fields that no later change has touched.
    pub const FIELDS: u32 = STAMP + 2;
    pub const IS_HEARD: u32 = FIELDS + 4;
    pub const SIZE: u32 = IS_HEARD + 1;
}

/// The data of the token that holds up an inferred fact.
pub(crate) mod support {
    pub const FACT: u32 = super::token::LINKS + 2 * super::link::SIZE;
    pub const RULE: u32 = FACT + 1;
    pub const LEFT: u32 = RULE + 1;
    pub const RIGHT: u32 = LEFT + 1;
    pub const END: u32 = RIGHT + 1;
}

/// A note of another derivation of a fact. It is linked to nothing, and checked when it is needed.
pub(crate) mod spare {
    pub const NEXT: u32 = 0;
    pub const RULE: u32 = 1;
    pub const LEFT: u32 = 2;
    pub const RIGHT: u32 = 3;
    /// Two words: the newest serial when it was noted.
    pub const NOTED: u32 = 4;
    pub const SIZE: u32 = 6;
}

/// The entries of an index with one hash, and the rows that wait for more.
pub(crate) mod bucket {
    pub const ROWS: u32 = 0;
    pub const ENTRIES: u32 = 2;
    pub const SIZE: u32 = 4;
    /// Where entries have twins, a last word reads as the tag of no port, which tells the list's head from an entry.
    pub const TWINNED_SIZE: u32 = SIZE + 1;
    /// An ordered bucket has two trees in place of the lists.
    pub const SORTED_ENTRIES: u32 = super::tree::SIZE;
    pub const SORTED_SIZE: u32 = 2 * super::tree::SIZE;
}

/// The buckets that related indexes have for one hash.
pub(crate) mod shelf {
    pub const NODE: u32 = 0;
    pub const BUCKETS: u32 = 1;
}

/// The trees of the agenda, by number.
pub(crate) mod tier {
    pub const NEED: u32 = 0;
    pub const UNGROUPED: u32 = 1;
    pub const FIRST_GROUP: u32 = 2;
}

/// The head of a tree.
pub(crate) mod tree {
    pub const ROOT: u32 = 0;
    /// Two words: the first cell and the last.
    pub const ENDS: u32 = 1;
    pub const COUNT: u32 = 3;
    pub const SIZE: u32 = 4;
}

/// What the network knows about one node.
pub(crate) mod state {
    /// Two words: the list of ports that wait for the node's turn.
    pub const PENDING: u32 = 0;
    /// How many tokens it has; for an index, how many entries; for a `Reduce`, how many results.
    pub const LIVE: u32 = 2;
    pub const SIZE: u32 = 3;
    /// Two words of an index: the rows that wait for its first entry.
    pub const PARKED: u32 = SIZE;
    /// The only bucket of an index with no key.
    pub const BUCKET: u32 = PARKED + 2;
    /// The unfired matches of a sink, or those that a valve holds back.
    pub const WAITING: u32 = SIZE;
    /// The matches that a valve has let through.
    pub const RELEASED: u32 = WAITING + super::tree::SIZE;
    /// A sink's cell in the tree of its group's rules.
    pub const CELL: u32 = WAITING + super::tree::SIZE;
    /// Two words of a sink: what meta-rules add to its salience.
    pub const BOOST: u32 = CELL + super::port::SORTED;
    /// How many meta-rules block a sink.
    pub const BLOCKS: u32 = BOOST + 2;
    /// Two words of a sink: the number of its last firing.
    pub const LAST_FIRED: u32 = BLOCKS + 1;
    /// Two words of a sink.
    pub const TIMES_FIRED: u32 = LAST_FIRED + 2;
    /// How many reasons a sink has to take its turn in every cycle.
    pub const GUARDED: u32 = TIMES_FIRED + 2;
    /// How many of those are reasons to look whether it knows its new matches.
    pub const RECALLS: u32 = GUARDED + 1;
    pub const SINK_SIZE: u32 = RECALLS + 1;
    /// Whether a dormant source has been woken.
    pub const AWAKE: u32 = SIZE;
    /// Whether a meta-rule is in force.
    pub const STEERING: u32 = SIZE;
}
