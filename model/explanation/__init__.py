"""Why a review scores as it does."""
