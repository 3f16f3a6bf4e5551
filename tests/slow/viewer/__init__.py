"""The page that `okf view` writes, in real browsers. As a package, its tests share one."""
