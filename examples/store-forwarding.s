# A load can take its value straight from an earlier store only if the store covers it. Regions put the two cases
# side by side. Nothing is annotated: --annotate shows the pointer and the memory that were inferred.
# LLVM-MCA-BEGIN store covers load
movw %ax, (%rdi)
movzwl (%rdi), %eax
# LLVM-MCA-END

# LLVM-MCA-BEGIN load is wider
movw %ax, (%rdi)
movl (%rdi), %eax
# LLVM-MCA-END
