/** 32-bit Arm and Thumb, whose code is read and predicted but not run. */
@NullMarked
package dev.exegete.isa.arm;

import org.jspecify.annotations.NullMarked;
