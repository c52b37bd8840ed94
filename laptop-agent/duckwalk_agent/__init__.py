"""The laptop agent: signals, stuck score, nudges, breadcrumbs and the final brief."""
