// The calls through which DuckDB reaches files. Addresses on the network stay with its own code.

import { BROWSER_RUNTIME, DuckDBDataProtocol, type DuckDBRuntime, FileFlags, readString } from "duckdb-blocking";
import type { FileSystem } from "./file-system";
import type { SyncFile } from "./files";

type Module = Parameters<DuckDBRuntime["openFile"]>[0];

/** What we use of Emscripten's module, for which the package brings no types. */
const memoryOf = (module: Module) => module as unknown as { HEAPU8: Uint8Array; HEAPF64: Float64Array; _malloc(bytes: number): number };
const bytesAt = (module: Module, address: number, length: number) => memoryOf(module).HEAPU8.subarray(address, address + length);

const isRemote = (name: string) => /^(https?|s3):\/\//.test(name);

export function runtimeOn(files: FileSystem): DuckDBRuntime {
  const names = new Map<number, string>();

  /** Makes a runtime call of `local`, for files that are not on the network. */
  function onFile<A extends number[], R>(
    remote: (module: Module, id: number, ...rest: A) => R,
    local: (file: SyncFile, name: string, module: Module, ...rest: A) => R,
  ) {
    return (module: Module, id: number, ...rest: A): R => {
      const name = names.get(id);
      if (name === undefined) return remote(module, id, ...rest);
      return asException(module, () => local(files.find(name) ?? gone(name), name, module, ...rest));
    };
  }

  return {
    ...BROWSER_RUNTIME,
    getDefaultDataProtocol: () => DuckDBDataProtocol.BROWSER_FSACCESS,

    openFile(module, id, flags) {
      BROWSER_RUNTIME._fileInfoCache.delete(id);
      const name = BROWSER_RUNTIME.getFileInfo(module, id)?.fileName ?? "";
      if (isRemote(name)) return BROWSER_RUNTIME.openFile(module, id, flags);
      const file = asException(module, () => open(files, name, flags));
      if (!file) return 0;
      names.set(id, name);
      // The file's size, no buffer, and no time of change.
      const opened = memoryOf(module)._malloc(3 * 8);
      memoryOf(module).HEAPF64.set([file.size, 0, 0], opened >>> 3);
      return opened;
    },

    closeFile(module, id) {
      names.delete(id);
      BROWSER_RUNTIME._fileInfoCache.delete(id);
    },

    readFile: onFile(BROWSER_RUNTIME.readFile, (file, _name, module, buffer, length, at) =>
      file.read(bytesAt(module, buffer, length), at),
    ),

    writeFile: onFile(BROWSER_RUNTIME.writeFile, (file, name, module, buffer, length, at) => {
      // DuckDB-WASM means to append to a log, but starts at byte 0. It moves its position by the
      // 32 bits that it is given, so that puts it right, and with it the size that a rollback cuts to.
      const start = files.ownerOfLog(name) ? file.size : at;
      file.write(bytesAt(module, buffer, length), start);
      return (start + length - at) | 0;
    }),

    truncateFile: onFile(BROWSER_RUNTIME.truncateFile, (file, _name, _module, size) => file.truncate(size)),

    checkFile(module, path, length) {
      const name = readString(module, path, length);
      if (isRemote(name)) return BROWSER_RUNTIME.checkFile(module, path, length);
      // Told that a file exists, COPY would go by way of a temporary one, which it cannot rename.
      return files.isStored(name) && files.find(name)!.size > 0;
    },

    glob(module, path, length) {
      const pattern = readString(module, path, length);
      if (isRemote(pattern)) return BROWSER_RUNTIME.glob(module, path, length);
      const glob = globToRegExp(pattern);
      for (const name of files.plainNames.filter((other) => other === pattern || glob.test(other))) {
        module.ccall("duckdb_web_fs_glob_add_path", null, ["string"], [name]);
      }
    },

    moveFile: (module) => asException(module, () => {
      throw new Error("files cannot be renamed here");
    }),

    // Folders exist only in the names of files.
    checkDirectory: () => false,
    createDirectory: (module, path, length) => files.emptyFolder(readString(module, path, length)),
    removeDirectory() {},
    listDirectoryEntries: () => false,
    progressUpdate() {},
  };
}

function open(files: FileSystem, name: string, flags: FileFlags): SyncFile | undefined {
  if (flags & FileFlags.FILE_FLAGS_FILE_CREATE_NEW) return files.createOutput(name);
  if (files.isStored(name)) return files.find(name);
  // Only a database is opened in this way, and one that is not stored would be lost in silence.
  if (flags & FileFlags.FILE_FLAGS_WRITE) throw new Error("Local stores a database only under a plain path in single quotes, such as 'x.duckdb'");
  files.beingRead.add(name);
  return files.find(name);
}

function gone(name: string): never {
  throw new Error(`${name} is no longer open`);
}

/** An error of JavaScript's would pass by DuckDB's handlers, so it is thrown as one of DuckDB's own. */
function asException<R>(module: Module, work: () => R): R {
  try {
    return work();
  } catch (error) {
    module.ccall("duckdb_web_fail_with", null, ["string"], [(error as Error).message]);
    throw error;
  }
}

function globToRegExp(pattern: string): RegExp {
  const wildcards: Record<string, string> = { "**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  return new RegExp(`^${pattern.replace(/\*\*\/?|[^\w/]/g, (part) => wildcards[part] ?? `\\${part}`)}$`);
}
