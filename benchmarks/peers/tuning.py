"""The allocator settings that the peers run with."""

# Huge pages, and freed batches are reused without new page faults. Both peers gain from it.
MALLOC = "glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=8000000000"
