@import dev.siding.admin.*
@import dev.siding.internal.dashboard.*
@param PageContext context
@param java.util.List<KeyInfo> keys
@template.parts.layout(context = context, title = "Busy keys", body = @`
  @if(keys.isEmpty())
    <p class="empty">No job waits for a key.</p>
  @else
    <table>
      <thead><tr><th>Key</th><th>Limit</th><th>Held by</th><th class="number">Waiting</th></tr></thead>
      <tbody>
      @for(KeyInfo key : keys)
        <tr>
          <th scope="row">${key.key()} <small>${key.kind()}</small></th>
          <td data-label="Limit">${key.limit()}</td>
          <td class="wide" data-label="Held by">@for(String id : key.holders().stream().limit(3).toList())@template.parts.jobLink(id = id) @endfor${key.holders().size() > 3 ? "and " + (key.holders().size() - 3) + " more" : ""}</td>
          <td class="number" data-label="Waiting">${key.waiting()}${key.waiting() >= KeyInfo.CAP ? "+" : ""}</td>
        </tr>
      @endfor
      </tbody>
    </table>
    <p class="note">Up to 30 keys of each kind are shown. A count with + is capped.</p>
  @endif
`)
