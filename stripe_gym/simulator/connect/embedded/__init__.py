"""connect-js.stripe.com: connect.js, and the frames of the embedded components.

The merchant's page trades a client secret for a token and hands that to each frame. A frame sends
it with every form, and gets back the HTML to show, so every rule is enforced here.
"""

from stripe_gym.simulator.connect.embedded.inspection import Mounted, mounted_component
from stripe_gym.simulator.connect.embedded.site import handle_connect, is_connect_path

__all__ = ["Mounted", "handle_connect", "is_connect_path", "mounted_component"]
