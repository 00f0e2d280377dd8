"""When a file last changed, by a time that no copying or unpacking program sets back."""

import ctypes
import os
import sys

if sys.platform == "win32":
    from ctypes import wintypes

    _READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _BASIC_INFO = 0x80, 7, 3, 0
    _EPOCH = 116_444_736_000_000_000  # 1970, in ticks of 100 ns since 1601
    _system = ctypes.WinDLL("kernel32")
    _system.CreateFileW.restype = wintypes.HANDLE

    def changed_ns(location: str, status: os.stat_result) -> int:
        """NTFS's ChangeTime, since `st_ctime` is the creation time here. FAT keeps none."""
        handle = wintypes.HANDLE(
            _system.CreateFileW(
                location, _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, 0, None
            )
        )
        times = (ctypes.c_int64 * 5)()  # created, read, written, changed; then the attributes
        _system.GetFileInformationByHandleEx(handle, _BASIC_INFO, times, ctypes.sizeof(times))
        _system.CloseHandle(handle)
        return (times[3] - _EPOCH) * 100 if times[3] else status.st_ctime_ns

else:

    def changed_ns(location: str, status: os.stat_result) -> int:
        return status.st_ctime_ns
