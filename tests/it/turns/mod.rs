//! What belongs to a turn.

mod edits;
mod interrupted;

/// An edit of `cart.py` that puts a fault on line 9.
const FAULT: (&str, &str) = ("    return len", "    breakpoint()\n    return len");
