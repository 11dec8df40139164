/*
 * Stands in for bcryptprimitives.dll, which every Rust program imports and Wine 8 lacks.
 * Being loaded into codex.exe, it also corrects one error code there.
 */
#include <windows.h>
#include <bcrypt.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T length) {
  return BCRYPT_SUCCESS(BCryptGenRandom(NULL, buffer, (ULONG)length, BCRYPT_USE_SYSTEM_PREFERRED_RNG));
}

/* Rust unlocks a file twice, and forgives the second failure only if it has the code that Windows gives. */
static BOOL WINAPI UnlockFileAsWindows(HANDLE file, DWORD from_low, DWORD from_high, DWORD size_low, DWORD size_high) {
  if (UnlockFile(file, from_low, from_high, size_low, size_high)) return TRUE;
  if (GetLastError() == ERROR_LOCK_VIOLATION) SetLastError(ERROR_NOT_LOCKED);
  return FALSE;
}

/* Swaps one address in the program's table of imported functions. */
static void redirect(FARPROC original, FARPROC replacement) {
  char *program = (char *)GetModuleHandleA(NULL);
  PIMAGE_NT_HEADERS headers = (PIMAGE_NT_HEADERS)(program + ((PIMAGE_DOS_HEADER)program)->e_lfanew);
  IMAGE_DATA_DIRECTORY table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
  FARPROC *imports = (FARPROC *)(program + table.VirtualAddress);
  DWORD protection;
  if (!VirtualProtect(imports, table.Size, PAGE_READWRITE, &protection)) return;
  for (size_t index = 0; index < table.Size / sizeof(FARPROC); index++) {
    if (imports[index] == original) imports[index] = replacement;
  }
  VirtualProtect(imports, table.Size, protection, &protection);
}

BOOL WINAPI DllMain(HINSTANCE library, DWORD event, LPVOID reserved) {
  if (event == DLL_PROCESS_ATTACH) {
    redirect(GetProcAddress(GetModuleHandleA("kernel32.dll"), "UnlockFile"), (FARPROC)UnlockFileAsWindows);
  }
  return TRUE;
}
