//! Edits made through the shell.

mod case;
mod others_faults;
mod own_faults;
mod powershell;
mod writes;
