/** The folder of the origin's private file system that holds a workspace's stored results. */
export const resultFolderOf = (workspace: string) => `${workspace}.results`;

export type Folder = FileSystemDirectoryHandle & { keys(): AsyncIterableIterator<string> };

/** Gives nothing in place of an entry that is not there. */
export const unlessMissing = <T>(entry: Promise<T>): Promise<T | undefined> =>
  entry.catch((error: Error) => (error.name === "NotFoundError" ? undefined : Promise.reject(error)));
