float sample(Here here) { return at(here, 0, 0) + 7; }
