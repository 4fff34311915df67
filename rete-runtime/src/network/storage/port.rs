//! Moves a port between lists and trees. Its tag says which it is in, whose it is and how far that node has got.

use core::ops::{Deref, DerefMut};

use super::{tree::Place, words::Words};
use crate::{plan::NodeId, program::port};

const LISTED: u32 = 1;
const SORTED: u32 = 2;
const WHERE: u32 = 0b11;
const PROGRESS: u32 = 0b1111_1100;
const PROGRESS_SHIFT: u32 = 2;
const NODE_SHIFT: u32 = 8;

impl<S: Deref<Target = [u32]>> Words<S> {
    #[inline(always)]
    pub fn consumer(&self, port: u32) -> NodeId {
        self[port + port::TAG] >> NODE_SHIFT
    }

    #[inline(always)]
    pub fn is_idle(&self, port: u32) -> bool {
        self[port + port::TAG] & WHERE == 0
    }

    #[inline(always)]
    pub fn is_sorted(&self, port: u32) -> bool {
        self[port + port::TAG] & WHERE == SORTED
    }

    /// How far a port's consumer has got with it: a number below 64, at first 0.
    #[inline(always)]
    pub fn progress(&self, port: u32) -> u32 {
        (self[port + port::TAG] & PROGRESS) >> PROGRESS_SHIFT
    }
}

impl<S: DerefMut<Target = [u32]>> Words<S> {
    #[inline(always)]
    pub fn set_consumer(&mut self, idle_port: u32, node: NodeId) {
        self[idle_port + port::TAG] = node << NODE_SHIFT;
    }

    #[inline(always)]
    pub fn set_progress(&mut self, port: u32, progress: u32) {
        let tag = &mut self[port + port::TAG];
        *tag = *tag & !PROGRESS | progress << PROGRESS_SHIFT;
    }

    /// Gives an idle port to a node, at the end of a list. Gives whether it is alone there.
    #[inline(always)]
    pub fn enlist(&mut self, port: u32, list: u32, node: NodeId) -> bool {
        self.append(port, list, node << NODE_SHIFT)
    }

    /// Takes a port out of whichever list or tree it is in, and gives the tag that it should now get.
    #[inline(always)]
    pub fn take_out(&mut self, port: u32) -> u32 {
        let mut words = self.local();
        let [next, previous, tag] = words.read(port);
        if tag & LISTED != 0 {
            words.close_gap(previous, next);
        } else if tag & SORTED != 0 {
            words.detach(port);
        }
        tag & !WHERE
    }

    /// Leaves a port idle.
    #[inline(always)]
    pub fn withdraw(&mut self, port: u32) {
        let mut words = self.local();
        words[port + port::TAG] = words.take_out(port);
    }

    /// Moves a port to the end of a list.
    #[inline(always)]
    pub fn list(&mut self, port: u32, list: u32) {
        let mut words = self.local();
        let tag = words.take_out(port);
        words.append(port, list, tag);
    }

    /// Moves a port to a place in a tree other than its own.
    #[inline(always)]
    pub fn sort(&mut self, port: u32, tree: u32, place: Place) {
        let mut words = self.local();
        words[port + port::TAG] = words.take_out(port) | SORTED;
        words.attach(tree, place, port);
    }

    #[inline(always)]
    fn append(&mut self, port: u32, list: u32, tag: u32) -> bool {
        let mut words = self.local();
        let tail = words.extend_to(list, port, port);
        words.write(port, [list, tail, tag | LISTED]);
        tail == list
    }
}
