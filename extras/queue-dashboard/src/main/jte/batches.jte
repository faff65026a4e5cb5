@import dev.siding.*
@import dev.siding.admin.*
@import dev.siding.internal.dashboard.*
@param PageContext context
@param java.util.List<BatchInfo> batches
@template.parts.layout(context = context, title = "Batches", body = @`
  @if(batches.isEmpty())
    <p class="empty">There are no batches.</p>
  @else
    <table>
      <thead><tr><th>Batch</th><th>Ended</th><th class="number">Pending</th><th class="number">Dead</th><th class="number">Cancelled</th><th class="number">Pushed</th></tr></thead>
      <tbody>
      @for(BatchInfo batch : batches)
        !{Batch.Progress progress = batch.progress();}
        <tr id="${batch.id()}">
          <th scope="row" class="id">${batch.id()}</th>
          <td class="wide"><progress aria-label="Ended" value="${progress.total() == 0 ? 1 : progress.total() - progress.pending()}" max="${Math.max(1, progress.total())}"></progress> ${Format.number(progress.total() - progress.pending())} of ${Format.number(progress.total())}</td>
          <td class="number" data-label="Pending">${Format.number(progress.pending())}</td>
          <td class="number" data-label="Dead"><span class="${progress.dead() > 0 ? "bad" : "zero"}">${Format.number(progress.dead())}</span></td>
          <td class="number" data-label="Cancelled">${Format.number(progress.cancelled())}</td>
          <td class="number" data-label="Pushed">@template.parts.time(at = batch.pushedAt())</td>
        </tr>
      @endfor
      </tbody>
    </table>
    @if(batches.size() >= 100)<p class="note">Only 100 are shown, those that have not ended first.</p>@endif
  @endif
`)
