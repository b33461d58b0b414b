//! Linking and `classvault check`, with HotSpot as the oracle.
