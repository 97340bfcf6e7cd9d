"""The types that last from input to output, and what every package needs: errors, progress, arrays."""
