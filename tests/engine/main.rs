//! The engine's behaviour, through its public interface.
