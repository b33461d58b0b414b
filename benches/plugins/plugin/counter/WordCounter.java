package counter;

import bench.Counter;
import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;

/** The timed plugin, which has all of Guava in its JAR. */
public final class WordCounter implements Counter {
    @Override
    public String count(String text) {
        Multiset<String> words = ImmutableMultiset.copyOf(Splitter.on(' ').split(text));
        return Joiner.on(", ").join(Multisets.copyHighestCountFirst(words).entrySet());
    }
}
