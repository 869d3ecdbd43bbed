"""The rankers, all behind one interface."""
