/** Turns results into text: tables for people, and CSV, JSON, YAML and Markdown for programs. It measures nothing. */
@NullMarked
package dev.exegete.report;

import org.jspecify.annotations.NullMarked;
