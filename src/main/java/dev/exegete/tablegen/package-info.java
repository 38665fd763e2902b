/** Fits scheduling classes to measurements, and writes them as TableGen: for drafts, patches and whole models alike. */
@NullMarked
package dev.exegete.tablegen;

import org.jspecify.annotations.NullMarked;
