; Each of these was once miscompiled, or made rules cycle.
