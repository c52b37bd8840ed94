"""Reading English: words, sentences, the names in a breadcrumb, and what a sentence does."""
