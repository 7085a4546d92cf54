// Session storage outlives a reload, and no other tab or address can read it.
const KEY = "claimscope-tab";

export default function ({ data, setStateValue }) {
  const earlier = sessionStorage.getItem(KEY);
  // The earlier token stays until the server has answered, in case of a second reload.
  if (!earlier || data.hasAnswered) sessionStorage.setItem(KEY, data.token);
  else if (earlier !== data.token) setStateValue("earlier", earlier);
}
