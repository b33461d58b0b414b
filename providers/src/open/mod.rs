//! From locations to class path roots, under the trust rules.
