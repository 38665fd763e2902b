/** Decides which experiments an opcode needs, and what their readings mean. <p>A study is asked what it wants run, given the readings so far, until it wants nothing more; then it gives its result. That lets the experiments of many opcodes share one program. */
@NullMarked
package dev.exegete.study;

import org.jspecify.annotations.NullMarked;
