/** What Exegete found, as plain records, and the RUN file that stores them. The records' names are the file's keys. */
@NullMarked
package dev.exegete.results;

import org.jspecify.annotations.NullMarked;
