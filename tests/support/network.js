/** Holds back the requests that match `url`, until the function that it gives is called. */
export async function hold(context, url) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await context.route(url, (route) => released.then(() => route.continue()));
  return release;
}
