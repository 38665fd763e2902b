package dev.exegete.benchmark;

/** Is told how far a long job is. Calls may come from several threads. */
public interface Progress {
    /** A stage of so many items starts; a negative count means that it is not known. */
    void begin(String stage, long items);

    void advance(int items);

    Progress NONE = new Progress() {
        @Override
        public void begin(String stage, long items) {}

        @Override
        public void advance(int items) {}
    };
}
