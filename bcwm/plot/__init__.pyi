from bcwm.plot.curves import curve as curve
from bcwm.plot.curves import tradeoff_curve as tradeoff_curve
from bcwm.plot.plans import dag as dag
from bcwm.plot.plans import dag_picture as dag_picture
from bcwm.plot.plans import gantt as gantt
from bcwm.plot.plans import gantt_picture as gantt_picture
from bcwm.plot.plans import overview as overview
from bcwm.plot.units import units_of as units_of
