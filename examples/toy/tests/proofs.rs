rules_macro::prove!(toy::Mine);
