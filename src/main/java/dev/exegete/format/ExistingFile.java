package dev.exegete.format;

import dev.exegete.failure.BadInputException;

/** What to do about a RUN file that exists. */
public enum ExistingFile {
    REFUSE,
    REPLACE,
    RESUME;

    public static ExistingFile of(boolean resume, boolean force) {
        if (resume && force) {
            throw new BadInputException("--resume keeps the file and --force replaces it; pass one of them");
        }
        if (resume) {
            return RESUME;
        }
        return force ? REPLACE : REFUSE;
    }
}
