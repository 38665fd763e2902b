/** One class for each thing that a user can ask for. The command line and the API are both thin over these. */
@NullMarked
package dev.exegete.jobs;

import org.jspecify.annotations.NullMarked;
