@import dev.siding.internal.dashboard.*
@param String id
<a class="id" href="${Query.link("job", "id", id)}">${id}</a>
